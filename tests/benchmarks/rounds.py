"""An engagement that has gone through ten rounds, against one that has gone through one."""

from tests import acme
from tests.benchmarks.measuring import medians, report, seconds
from tests.machine import COMMAND, Machine

COMMANDS = ("status", "trace", "report", "resume")


def run(folder):
    machines = [after_rounds(folder / str(rounds), rounds) for rounds in (1, 10)]
    met = []
    for name in COMMANDS:
        timers = [lambda fde=fde, name=name: seconds(fde, [COMMAND, name, "acme"]) for fde in machines]
        one, ten = medians(*timers, rounds=11)
        met.append(report(f"{name} after ten rounds, {ten * 1000:.0f} ms, over one, {one * 1000:.0f} ms", ten / one, 2))
    return met


def after_rounds(folder, rounds):
    fde = Machine(folder, folder / "store")
    acme.reach(fde, "retro")
    acme.put(fde, "retro", acme.RETRO)
    fde("sync", "acme", "push")
    assert fde.json("status", "acme")["complete"]
    for number in range(2, rounds + 1):
        fde("change", "acme", f"Add piece {number}", "--accept", f"grep -q good piece{number}")
        fde("approve", "acme", "plan", "--by", "Client")
        fde("run", "acme", "--worker", f"cmd:echo good > piece{number}")
    status = fde.json("status", "acme")
    assert status["complete"] and len(status["milestones"]) == rounds + 1, status["next"]
    return fde
