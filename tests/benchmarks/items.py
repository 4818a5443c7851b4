"""`status`, `trace` and `report` as the number of items grows. In line with it, four times the items take at most four
times as long."""

from tests import acme, histories
from tests.benchmarks.measuring import medians, report, seconds
from tests.machine import COMMAND, Machine

SIZES = (500, 2_000)  # The items of the plan, and of the brief. The architecture has half as many.
GOAL = "\n### G{0}: Goal {0}\n\n### A{0}: Assumption {0}\n"
NEED = "\n### N{0}: Need {0}\n- Serves: G{0}, A{0}\n- Primitive: none\n"
CHECK_AND_MILESTONE = """
### V{0}: Check {0}
- Kind: assumption
- Tests: A{0}, N{0}
- Run: `grep -q good spike`

### M{0}: Piece {0}
- Delivers: N{0}
- After: M1
- Accept: `grep -q good spike`
"""
COMMANDS = ("status", "trace", "report")


def run(folder):
    machines = [with_items(folder / str(size), size) for size in SIZES]
    met = []
    for name in COMMANDS:
        few, many = medians(
            *(lambda fde=fde, name=name: seconds(fde, [COMMAND, name, "acme"]) for fde in machines), rounds=5
        )
        met.append(report(f"{name} of 2,000 items, {many:.2f} s, over that of 500, {few:.2f} s", many / few, at_most=4))
    return met


def with_items(folder, size):
    """Each goal has an assumption, a need, a check and a milestone. All but two milestones have passed."""
    numbers = range(3, size // 2 + 1)
    fde = Machine(folder, folder / "store")
    acme.reach(fde, "build")
    acme.put(fde, "brief", acme.BRIEF + "".join(map(GOAL.format, numbers)))
    acme.put(fde, "architecture", acme.ARCHITECTURE + "".join(map(NEED.format, numbers)))
    acme.put(fde, "plan", acme.PLAN + "".join(map(CHECK_AND_MILESTONE.format, numbers)))
    fde("sync", "acme", "push")
    histories.pass_like(fde.store, "acme", "V1", [f"{letter}{number}" for letter in "VM" for number in numbers])
    assert list(acme.statuses(fde).values()).count("passed") == size - 2
    return fde
