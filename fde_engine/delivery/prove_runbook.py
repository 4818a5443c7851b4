"""Getting the runbook as far as this machine can: written if there is a worker, and followed if it is trusted."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fde_engine.delivery.follow_runbook import follow
from fde_engine.delivery.runbook_rules import stored_runbook
from fde_engine.delivery.write_runbook import attempt_runbook
from fde_engine.documents.catalog import RUNBOOK
from fde_engine.documents.runbook import Runbook
from fde_engine.engagement.facts import RunbookFollowed
from fde_engine.git.repo import Repo
from fde_engine.progress import RunHalted
from fde_engine.remedies import do
from fde_engine.rules import cost, deliveries
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Worker

Agrees = Callable[[Runbook], bool]  # Puts the commands to a person.


class Candidate(NamedTuple):
    """The code that a runbook is to work for."""

    repo: Repo
    commit: str
    archive: Path


def prove_runbook(context: Context, slug: str, code: Candidate, worker: Worker | None, agrees: Agrees) -> None:
    """A runbook that fails goes back to the worker, up to the cap on attempts."""
    needs_writing = _try_it(context, slug, code, agrees)
    for _ in range(context.settings.attempts):
        if not (worker and needs_writing and _may_hand_out(open_to_read(context, slug))):
            return
        outcome = attempt_runbook(context, slug, worker, code.repo)
        if outcome in ("asked", "quota", "outage"):
            break
        if outcome != "failed":
            needs_writing = _try_it(context, slug, code, agrees)
    _warn_of_questions(open_to_read(context, slug))


def is_trusted(session: Session, runbook: Runbook) -> bool:
    return not runbook.runnable or session.memory.get("trusted-runbook") == runbook.commands_hash


def grant_trust(session: Session, runbook: Runbook, agrees: Agrees) -> bool:
    if not is_trusted(session, runbook) and agrees(runbook):
        session.memory.set("trusted-runbook", runbook.commands_hash)
    return is_trusted(session, runbook)


def _try_it(context: Context, slug: str, code: Candidate, agrees: Agrees) -> bool:
    """Follow the runbook unless it is tested already, and say whether it needs an author."""
    session = open_to_read(context, slug)
    stored = stored_runbook(session)
    if stored is None or stored[1].problems:
        return True
    blob, runbook = stored
    earlier = deliveries.runbook_test(session.state, blob, code.commit)
    status = deliveries.status_of_test(earlier.fact) if earlier else "untested"
    if status == "tested" or not grant_trust(session, runbook, agrees):
        return status == "failed"
    steps, output = follow(session, runbook, code.archive)
    with open_to_edit(context, slug) as recording:
        printed = recording.journal.blobs.stage(output.encode(errors="replace")) if output else None
        test = RunbookFollowed(blob=blob, commit=code.commit, steps=steps, output=printed)
        recording.record(test)
    return deliveries.status_of_test(test) == "failed"


def _may_hand_out(session: Session) -> bool:
    left = cost.budget_left(session.state, session.context.settings.budget)
    if left is not None and left <= 0:
        session.context.progress.tell(RunHalted("budget"))
        return False
    return not _warn_of_questions(session)


def _warn_of_questions(session: Session) -> bool:
    """Say whether the runbook's author is waiting for an answer."""
    asked = {id: text for id, (one, text) in session.state.open_questions.items() if one.task.id == RUNBOOK.name}
    for id, text in asked.items():
        session.context.warn(f"{id}, about the runbook: {text}", do("answer-worker", session.slug, id))
    return bool(asked)
