"""A small invented engagement, and the way to any of its phases through the real commands."""

import sys
from itertools import pairwise
from pathlib import Path

from fde_engine.phases import PHASES
from tests import shelf

BRIEF = """# Brief

### G1: Orders are counted

### C1: No budget

### A1: Staff have phones

### A2: Orders fit in one file
"""

ARCHITECTURE = """# Architecture

### N1: Take an order
- Serves: G1
- Primitive: none

### N2: Count the orders
- Serves: G1
- Primitive: none

### X1: Nothing runs on a server
- Affects: N1, N2
- Workaround: a local file

## Tenancy

The shop holds its own orders.
"""

PLAN = """# Plan

### V1: The real orders fit
- Kind: real-data
- Tests: A2
- Run: `grep -q good spike`

### V2: It runs in the shop
- Kind: deployment
- Tests: N1
- Run: `test -f spike`

### M1: Take orders
- Delivers: N1
- Accept: `grep -q good m1`

### M2: Count orders
- Delivers: N2
- After: M1
- Accept: `grep -q good m2`
"""

RETRO = "# Retro\n\n### L1: Ask for the data first\n- Tags: data\n\nIt was late.\n"

PATHS = {"brief": "intake/brief.md", "architecture": "architecture.md", "plan": "plan.md", "retro": "retro.md"}
DOCUMENTS = {"intake": "brief", "architecture": "architecture", "plan": "plan", "retro": "retro"}
TEXTS = {"brief": BRIEF, "architecture": ARCHITECTURE, "plan": PLAN, "retro": RETRO}
ANSWERS = "".join(f"### T{n}\nAnswer {n}.\n\n" for n in range(1, 7)) + "- Kills: A1\n- Parks: A2\n"


def put(machine, name, text):
    return machine.write(f"fde/acme/{PATHS[name]}", text)


def reach(machine, target, **texts):
    """Take `acme` from wherever it is into a phase, doing all the work by hand."""
    texts = TEXTS | texts
    is_new = shelf.is_new(machine)
    start = _restore_nearest(machine, target, texts) if is_new else None
    if start is None:
        start = _find_or_start(machine)
        if is_new:
            shelf.keep(machine, _way_to(start, texts))
    for phase, following in pairwise(PHASES[PHASES.index(start) : PHASES.index(target) + 1]):
        _do_the_work_of(machine, phase, texts)
        machine("phase", "acme", following)
        if is_new:
            shelf.keep(machine, _way_to(following, texts))


def _way_to(phase, texts):
    """All that the state on entering a phase depends on."""
    return phase, [texts[DOCUMENTS[done]] for done in PHASES[: PHASES.index(phase)] if done in DOCUMENTS]


def _restore_nearest(machine, target, texts):
    """Take the furthest phase on the way to the target from the shelf, and return it."""
    for phase in reversed(PHASES[: PHASES.index(target) + 1]):
        if shelf.restore(machine, _way_to(phase, texts)):
            return phase
    return None


def _find_or_start(machine):
    status = machine.json("status", "acme", code=None)
    if "error" not in status:
        return status["phase"]
    machine("init", "acme", "--title", "Acme Orders", "--idea", "Count the shop's orders.")
    return "intake"


def _do_the_work_of(machine, phase, texts):
    if phase == "intake":
        put(machine, "brief", texts["brief"])
    elif phase == "interview":
        (machine.root / "answers.md").write_text(ANSWERS)
        machine("answer", "acme", "--file", machine.root / "answers.md")
    elif phase in ("architecture", "plan"):
        put(machine, phase, texts[phase])
        machine("approve", "acme", phase, "--by", "Client")
    elif phase == "prototype":
        machine.commit(spike="good")
        machine("verify", "acme")
        machine("approve", "acme", "verification", "--by", "Client")
    else:
        machine.commit(m1="good", m2="good")
        machine("verify", "acme")


def worker(machine, name="worker", **scripts):
    """A `cmd:` worker. It does each task well, unless a shell script is given for the task's id."""
    folder = machine.root / name
    folder.mkdir(exist_ok=True)
    for document, text in TEXTS.items():
        (folder / f"{document}.md").write_text(text)
    for task, script in scripts.items():
        (folder / f"{task}.sh").write_text(script)
    return f"cmd:{sys.executable} -S {Path(__file__).with_name('scripted_worker.py')} {folder}"


def calls(machine, name="worker", topics=False):
    """The tasks that a worker was given, as `id:attempt`. Those that adapt the interview are told only if asked for."""
    log = machine.root / name / "calls"
    return [c for c in log.read_text().split() if c.startswith("topics") == topics] if log.exists() else []


def prompt(machine, call, name="worker"):
    return (machine.root / name / f"{call}.prompt").read_text()


def codes(machine, **options):
    return [blocker["code"] for blocker in machine.json("status", "acme", **options)["blockers"]]


def statuses(machine):
    status = machine.json("status", "acme")
    return {item["id"]: item["status"] for item in status["checks"] + status["milestones"]}
