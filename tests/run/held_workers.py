"""Workers that do half of a task and then wait, so that a test can act on a run while it goes on."""

from contextlib import contextmanager

from tests.acme import worker
from tests.actions.test_verify import wait_until


def in_two_halves(id):
    """The second half is done only by a worker that finds the first, which no worker does twice."""
    file = id.lower()
    return f"""
        if test -f {file}.half; then echo good > {file}; exit; fi
        test -f "$HERE/{id}.began" && exit 1
        echo half > {file}.half; echo "Half of {id} is done"; touch "$HERE/{id}.began"
        until test -f "$HERE/go"; do sleep 0.05; done
        echo good > {file}
    """


def wait_for_halves(machine, *ids):
    wait_until(lambda: all((machine.root / "worker" / f"{id}.began").exists() for id in ids))


def let_go(machine):
    (machine.root / "worker" / "go").touch()


@contextmanager
def running(machine, *arguments, **scripts):
    with machine.spawn(*arguments, "--worker", worker(machine, **scripts)) as process:
        try:
            yield process
        finally:
            process.kill()


def outcomes(machine, task):
    facts = [entry["fact"] for entry in machine.json("log", "acme")]
    tasks = {fact["attempt"]: fact["task"] for fact in facts if fact["kind"] == "attempt-started"}
    return [fact["outcome"] for fact in facts if fact["kind"] == "attempt-ended" and tasks[fact["attempt"]] == task]
