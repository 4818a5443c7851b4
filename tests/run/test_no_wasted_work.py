"""Work that is too large to store, and work that is finished while the store is away."""

import pytest

from tests.acme import calls, prompt, reach, worker
from tests.delegation.test_bus import collect, delegate, work
from tests.run.test_run import run

BIG_AT_FIRST = "echo good > m1; [ $ATTEMPT = 2 ] || head -c 50100000 /dev/urandom > app.bin"
TOO_LARGE = "over the limit of 50,000,000 bytes. Its largest files: app.bin (50,100,000 bytes)."
TASKS = [("architecture", "architecture", 'cp "$HERE/architecture.md" "$OUTPUT"'), ("build", "M1", "echo good > m1")]


@pytest.mark.slow
def test_an_oversized_file_fails_its_attempt_by_name(fde):
    reach(fde, "build")
    run(fde, M1=BIG_AT_FIRST, M2="exit 75")
    assert fde.git("ls-files").split() == ["m1", "spike"]
    assert TOO_LARGE in prompt(fde, "M1:2")


@pytest.mark.slow
def test_an_oversized_file_fails_a_delegated_attempt_by_name(fde, other):
    reach(fde, "build")
    delegate(fde)
    other("trust", "acme", "--yes")
    assert work(other, M1=BIG_AT_FIRST) == ["failed"]
    assert TOO_LARGE in fde("collect", "acme").all


def through_an_outage(machine, task, script, *command):
    """The worker finishes as the store goes away, and the store comes back once the command has failed."""
    store = machine.store
    hired = worker(machine, **{task: f"{script}; mv {store} {store}.away; touch {store}"})
    assert f"The work on {task} is kept" in machine(*command, "--worker", hired, code=1).err
    store.unlink()
    store.with_suffix(".away").rename(store)


@pytest.mark.parametrize(("phase", "task", "script"), TASKS, ids=["document", "code"])
def test_run_takes_up_work_that_an_outage_kept_from_the_store(fde, phase, task, script):
    reach(fde, phase)
    through_an_outage(fde, task, script, "run", "acme")
    assert f"{task}: accepted" in fde("run", "acme").err
    assert calls(fde) == [f"{task}:1"]
    assert not list(fde.home.rglob("finished/*"))


@pytest.mark.parametrize(("phase", "task", "script"), [TASKS[0], pytest.param(*TASKS[1], marks=pytest.mark.slow)])
def test_work_takes_up_work_that_an_outage_kept_from_the_store(fde, other, phase, task, script):
    reach(fde, phase)
    delegate(fde)
    if phase == "build":
        other("trust", "acme", "--yes")
    through_an_outage(other, task, script, "work", "--once")
    assert (work(other), calls(other)) == (["submitted"], [f"{task}:1"])
    assert collect(fde) == [(task, "accepted")]
