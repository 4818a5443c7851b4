"""Each guarantee is broken on purpose, to show that the random schedules can fail."""

import pytest

from fde_engine.attempts import accept, attempt
from fde_engine.attempts.ending import end_attempt
from fde_engine.engagement import fold
from fde_engine.rules import approvals
from fde_engine.session import import_outside, mirror_sync
from tests.faults.schedules import STARTS, Schedule


def last_writer_wins(patch):
    for module in (mirror_sync, import_outside):
        patch.setattr(module, "merge", lambda path, base, ours, theirs: {path: ours})


def approvals_never_go_stale(patch):
    patch.setattr(approvals, "covers", lambda engagement, gate: {})


def a_superseded_attempt_is_accepted(patch):
    def regardless(session, ending, *arguments, **options):
        session.state.attempts[ending.id].ended = None
        return end_attempt(session, ending, *arguments, **options)

    for module in (attempt, accept):
        patch.setattr(module, "is_superseded", lambda session, attempt: False)
        patch.setattr(module, "end_attempt", regardless)


def events_apply_as_they_arrived(patch):
    patch.setattr(fold, "sorted", lambda items, key=None: list(items), raising=False)


# Each starts at a seed that catches it today, and tries later ones if the engine has changed since.
@pytest.mark.parametrize(
    ("guarantee", "fault", "first"),
    [
        ("lost", last_writer_wins, 1),
        pytest.param("gate", approvals_never_go_stale, 0, marks=pytest.mark.slow),
        pytest.param("twice", a_superseded_attempt_is_accepted, 140, marks=pytest.mark.slow),
        pytest.param("apart", events_apply_as_they_arrived, 2, marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_broken_guarantee_is_caught(world, monkeypatch, guarantee, fault, first):
    fault(monkeypatch)
    for seed in range(first, first + 60 * len(STARTS), len(STARTS)):
        try:
            Schedule(world, seed).play()
        except AssertionError as error:
            if str(error).startswith(f"{guarantee}:"):
                return
    pytest.fail("No schedule noticed.")
