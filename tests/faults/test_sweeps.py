"""A fault at a command's first store write, then at its second, and so on until the command finishes."""

import os
from itertools import count

import pytest

from tests import acme
from tests.faults import documents
from tests.faults.agent import Fault
from tests.faults.history import History
from tests.faults.trial import Trial

RUN = ("run", "--worker", documents.worker())
STRIDE = 1 if "FAULT_SCHEDULES" in os.environ else 9  # For the commands that write most.
# The phase that it starts in, the command, and the phase that it ends in.
COMMANDS = {
    "push": ("architecture", ("sync", "push"), "architecture"),
    "answer": ("interview", ("answer", "--file", "../answers.md"), "interview"),
    "approve": ("plan", ("approve", "plan", "--by", "Client"), "plan"),
    "phase": ("intake", ("phase", "interview"), "interview"),
    "park": ("prototype", ("park", "--next", "Go on."), "prototype"),
    "verify": ("prototype", ("verify",), "prototype"),
    "run": ("build", RUN, "retro"),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name == "push" else pytest.mark.slow) for name in COMMANDS]
)
def test_a_crash_at_any_store_write_loses_nothing_and_the_command_can_be_repeated(world, name):
    start, words, end = COMMANDS[name]
    for writes in count(step={"run": STRIDE, "verify": STRIDE // 3 + 1}.get(name, 1)):
        trial = Trial(world, start)
        ada = trial.agents[0]
        with trial.told(f"Killed after write {writes}."):
            ada.write("../answers.md", acme.ANSWERS)
            trial.edit(ada, {"intake": "brief", "plan": "plan"}.get(start, "notes"))
            if start == "prototype":
                trial.commit(ada, spike="good")
            if trial.do(ada, *words, fault=Fault("crash after a write", writes)) is not None:
                break
            again = trial.do(ada, *words)
            assert "error" not in again or (name, again["error"]["code"]) == ("phase", "invalid-transition")
            assert History(world.store).phase() == end
            trial.check_journal()
    assert writes > 2


def overtake(world, events):
    """Bo runs the whole build just as Ada's run is about to write an event. Say whether her run got that far."""
    trial = Trial(world, "build")
    ada, bo, _ = trial.agents
    with trial.told(f"Overtaken at event {events}."):
        trial.do(ada, *RUN, fault=Fault("interleaving", events, "/events/", lambda: trial.do(bo, *RUN)))
        struck = ada.last.struck
        trial.check_journal()
        trial.check_agreement()
    return struck


@pytest.mark.slow
def test_a_run_that_is_overtaken_at_any_event_accepts_nothing_twice(world):
    assert next(events for events in count(step=STRIDE // 2 + 1) if not overtake(world, events)) > 5
