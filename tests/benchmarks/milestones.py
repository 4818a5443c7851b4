"""How often set-up and the plan's commands run, from the prototype to the end of the build. They log themselves."""

from typing import NamedTuple

from tests import acme
from tests.benchmarks.measuring import report
from tests.machine import Machine

WORK = """
echo "def count(): return {n}" > part{n}.py
cat > test_part{n}.py <<END
import unittest
from part{n} import count

class Part(unittest.TestCase):
    def test_counts(self):
        self.assertEqual(count(), {n})
END
"""


class Counts(NamedTuple):
    set_ups: int
    runs: int


def build(folder, milestones):
    fde, log = Machine(folder, folder / "store"), folder / "log"
    run = f"echo run >> {log} &&"
    plan = acme.PLAN[: acme.PLAN.index("### M1")].replace("- Run: `", f"- Run: `{run} ")
    plan += f"### V3: The tests pass\n- Kind: suite\n- Run: `{run} python -m unittest`\n\n"
    plan += f"### S1: Install\n- Run: `echo set-up >> {log} && python -m venv --without-pip .venv`\n"
    plan += "- Inputs: `requirements.txt`\n\n"
    scripts = {"prototype": WORK.format(n=0) + "echo good > spike; touch requirements.txt; echo .venv > .gitignore"}
    for n in range(1, milestones + 1):
        plan += f"### M{n}: Part {n}\n- Delivers: N1, N2\n- Accept: `{run} python -m unittest test_part{n}`\n\n"
        scripts[f"M{n}"] = WORK.format(n=n)
    acme.reach(fde, "prototype", plan=plan)
    worker = acme.worker(fde, **scripts)
    fde("run", "acme", "--worker", worker)
    fde("approve", "acme", "verification", "--by", "Client")
    with fde.spawn("run", "acme", "--worker", worker) as engine:  # This one has no time limit.
        said, _ = engine.communicate()
    assert fde.json("status", "acme")["phase"] == "retro", said
    lines = log.read_text().split()
    return Counts(lines.count("set-up"), lines.count("run"))


def run(folder):
    twenty, forty = build(folder / "20", 20), build(folder / "40", 40)
    return [
        report("set-ups for 20 milestones", twenty.set_ups, 5),
        report("runs of the plan's commands for 20 milestones", twenty.runs, 110),
        report("set-ups for 40 milestones", forty.set_ups, 10),
        report("runs of the plan's commands for 40 milestones", forty.runs, 220),
    ]
