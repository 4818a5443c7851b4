"""Independent milestones with one job and with several, and the cost of an idle `work`."""

from tests import acme
from tests.benchmarks.measuring import report, seconds
from tests.delegation.test_bus import many
from tests.machine import COMMAND, Machine
from tests.standin import StandIn


def speed_up(folder, milestones, wait, jobs, at_least):
    times = {}
    for count in (jobs, 1):
        name = f"{milestones}-by-{count}"
        fde = Machine(folder, folder / f"store-{name}", f"lead-{name}")
        acme.reach(fde, "build", plan=many(milestones))
        agent = acme.worker(fde, **{f"M{n}": f"sleep {wait}; echo good > m{n}" for n in range(1, milestones + 1)})
        times[count] = seconds(fde, [COMMAND, "run", "acme", "--worker", agent, "--jobs", str(count)])
        assert fde.json("status", "acme")["complete"]
    label = f"{milestones} milestones of {wait} s: one job {times[1]:.1f} s over {jobs} jobs {times[jobs]:.1f} s"
    return report(label, times[1] / times[jobs], at_least=at_least)


def run(folder):
    met = [speed_up(folder, 8, wait=5, jobs=4, at_least=3), speed_up(folder, 16, wait=30, jobs=8, at_least=6)]
    with StandIn() as account:
        lead, idle = (Machine(folder, "fulcra", name).sign_in(account) for name in ("lead", "idle"))
        acme.reach(lead, "architecture")
        lead("delegate", "acme", "--to", "idle")
        idle("work", "--once", "--worker", acme.worker(idle))
        start = len(account.log)
        idle("work", "--once", "--worker", acme.worker(idle))
        return [*met, report("requests for an idle work --once", len(account.log) - start, at_most=5)]
