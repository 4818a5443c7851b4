"""Acme with more in its plan, and ways to see what came of its commands."""

import json
from contextlib import contextmanager
from pathlib import Path

from tests import acme
from tests.sandbox.support import eventually, plant


def reach(machine, phase, more="", plan=acme.PLAN, **files):
    """Acme in a phase, with `more` at the end of its plan and with these files committed."""
    acme.reach(machine, phase)
    if files:
        machine.commit(**files)
    acme.put(machine, "plan", f"{plan}\n{more}")
    machine("approve", "acme", "plan", "--by", "Client")
    return machine


def check(command, *fields):
    return "\n".join(["### V3: It works", "- Kind: real-data", "- Tests: A2", f"- Run: `{command}`", *fields, ""])


def verified(machine, id="V3", code=0, **variables):
    return machine.json("verify", "acme", id, code=code, **variables)["results"][0]


def results(machine):
    """Every result in the journal, oldest first."""
    events = [json.loads(file.read_text()) for file in (machine.store / "fde/journals/acme").glob("events/*")]
    facts = [fact for event in sorted(events, key=lambda event: event["seq"]) for fact in event["facts"]]
    return [fact for fact in facts if fact["kind"] == "result-recorded"]


def blob(machine, id):
    return next((machine.store / "fde/journals/acme").glob(f"blobs/**/{id}*")).read_bytes()


def shell_worker(machine, script):
    """A worker that also runs in the sandbox. Its script finds the task's id, in lower case, in $ID."""
    id = r"""ID=$(sed 's/.*"id": "\([A-Za-z0-9]*\)".*/\L\1/' "$FDE_TASK")"""
    return "cmd:sh " + str(plant(machine.root / "agent/worker.sh", f"{id}\n{script}\n"))


def processes_of(machine):
    """The processes that were started for this machine's commands, as Linux lists them."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"FDE_TASK={machine.home}".encode() in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_bytes().replace(b"\0", b" ").decode())
        except OSError:
            continue
    return found


@contextmanager
def killed_afterwards(machine, *arguments):
    """Run the command during the block, then kill it, and see that all which it started goes too."""
    with machine.spawn(*arguments) as engine:
        try:
            yield
        finally:
            engine.kill()
    eventually(lambda: not processes_of(machine))
