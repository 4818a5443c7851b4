"""Independent milestones with one job and with four, and the cost of an idle `work`."""

from tests import acme
from tests.benchmarks.measuring import report, seconds
from tests.delegation.test_bus import many
from tests.machine import COMMAND, Machine
from tests.standin import StandIn


def run(folder):
    times = []
    for jobs in ("1", "4"):
        fde = Machine(folder, folder / f"store{jobs}", f"lead{jobs}")
        acme.reach(fde, "build", plan=many(8))
        agent = acme.worker(fde, **{f"M{n}": f"sleep 5; echo good > m{n}" for n in range(1, 9)})
        times.append(seconds(fde, [COMMAND, "run", "acme", "--worker", agent, "--jobs", jobs]))
        assert fde.json("status", "acme")["complete"]
    label = f"8 milestones of 5 s: one job {times[0]:.1f} s over four jobs {times[1]:.1f} s"
    met = [report(label, times[0] / times[1], at_least=3)]
    with StandIn() as account:
        lead, idle = (Machine(folder, "fulcra", name).sign_in(account) for name in ("lead", "idle"))
        acme.reach(lead, "architecture")
        lead("delegate", "acme", "--to", "idle")
        idle("work", "--once", "--worker", acme.worker(idle))
        start = len(account.log)
        idle("work", "--once", "--worker", acme.worker(idle))
        return [*met, report("requests for an idle work --once", len(account.log) - start, at_most=5)]
