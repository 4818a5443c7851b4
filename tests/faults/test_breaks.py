"""Each guarantee is broken on purpose, to show that the random schedules can fail."""

import pytest

from fde_engine.actions import approve
from fde_engine.attempts import attempt
from fde_engine.attempts.ending import end_attempt
from fde_engine.attempts.judging import accept
from fde_engine.engagement import fold
from fde_engine.engagement.state import State
from fde_engine.rules import approvals, links, rounds, steering
from fde_engine.session import mirror_sync
from fde_engine.session import open as opening
from fde_engine.session.outside import import_outside
from fde_engine.session.removal import local_copies
from fde_engine.session.session import Session
from tests.faults.schedules import KINDS, Schedule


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


def a_redacted_text_may_come_back(patch):
    patch.setattr(Session, "_without_redacted_texts", lambda session, facts: facts)


def a_deleted_engagement_keeps_its_mirrors(patch):
    patch.setattr(local_copies, "forget", lambda session, memory: None)


def a_page_approves_any_version(patch):
    patch.setattr(approve, "_require_version", lambda session, gate, seen: None)


def revocations_are_ignored(patch):
    patch.setattr(links, "standing", lambda link, revoked, now: "open")
    patch.setattr(opening, "_require_open_link", lambda session: None)


def requests_share_a_number(patch):
    patch.setattr(State, "next_request_number", 2)


def old_code_may_meet_a_request(patch):
    patch.setattr(rounds, "must_fail_first", lambda engagement, milestone: False)


def notes_stay_out_of_prompts(patch):
    patch.setattr(steering, "notes_for", lambda state, task: [])


def a_steered_attempt_fails(patch):
    patch.setattr(attempt, "end_stopped", lambda session, steered, work=None: end_attempt(session, steered, "failed"))


# Each starts at a seed that catches it today, and tries later ones of that kind if the engine has changed since.
BREAKS = [
    ("lost", last_writer_wins, 95),
    ("gate", approvals_never_go_stale, 27),
    ("twice", a_superseded_attempt_is_accepted, 208),
    ("apart", events_apply_as_they_arrived, 2),
    ("unredacted", a_redacted_text_may_come_back, 4),
    ("undeleted", a_deleted_engagement_keeps_its_mirrors, 22),
    ("unseen", a_page_approves_any_version, 67),
    ("revoked", revocations_are_ignored, 5),
    ("request", requests_share_a_number, 8),
    ("reused", old_code_may_meet_a_request, 10),
    ("unsteered", notes_stay_out_of_prompts, 11),
    ("spent", a_steered_attempt_fails, 89),
]


@pytest.mark.slow
@pytest.mark.parametrize(("guarantee", "fault", "first"), BREAKS, ids=[guarantee for guarantee, _, _ in BREAKS])
def test_a_broken_guarantee_is_caught(world, monkeypatch, guarantee, fault, first):
    fault(monkeypatch)
    for seed in range(first, first + 60 * len(KINDS), len(KINDS)):
        try:
            Schedule(world, seed).play()
        except AssertionError as error:
            if str(error).startswith(f"{guarantee}:"):
                print(f"{guarantee}: caught by seed {seed}")
                return
    pytest.fail("No schedule noticed.")
