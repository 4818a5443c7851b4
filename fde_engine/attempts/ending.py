"""Recording how an attempt ended."""

import os

from fde_engine.engagement.facts import AttemptEnded, Fact, Outcome, QuestionAsked
from fde_engine.engagement.state import Attempt
from fde_engine.progress import AttemptOver
from fde_engine.rules import gates, retries
from fde_engine.secret_patterns import redact
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Report


def is_superseded(session: Session, attempt: Attempt) -> bool:
    """Whether the work that was asked for is no longer the work that is wanted."""
    engagement, started = session.engagement, attempt.started
    if session.state.attempts[attempt.id].ended or session.state.visit_id != started.visit:
        return True
    if retries.task_hash(engagement, attempt.task) != started.task_hash:
        return True
    # Code rests on the documents, so it is not wanted while an earlier gate has come undone. A review can still come.
    undone = [blocker for blocker in gates.lasting_blockers(engagement) if blocker.step not in ("review", "collect")]
    return attempt.task.is_code and bool(undone)


def end_attempt(
    session: Session,
    attempt: Attempt,
    outcome: Outcome,
    *facts: Fact,
    detail: str = "",
    report: Report | None = None,
    draft: bytes | None = None,
) -> Outcome:
    """Record the ending in one event with whatever it brought about. An attempt that has ended stays as it is."""
    present = session.state.attempts[attempt.id]
    if present.ended:
        return "accepted" if present.outcome == "accepted" else "superseded"
    if report is None:  # Its transcript and usage were recorded with its submission.
        report = Report("submitted", "", present.submitted.note if present.submitted else "")
    if outcome == "failed" and report.cause not in detail:
        detail = f"{detail}\n{report.cause}"
    stage = session.journal.blobs.stage
    ended = AttemptEnded(
        attempt=attempt.id,
        outcome=outcome,
        usage=report.usage,
        detail=redact(detail, os.environ).strip(),
        output=stage(report.output.encode()) if report.output else None,
        draft=stage(draft) if draft else None,
    )
    session.record(*facts, ended)
    session.context.progress.tell(AttemptOver(attempt.task.id, attempt.started.worker, outcome, ended.detail))
    return outcome


def end_unfinished(session: Session, attempt: Attempt, report: Report) -> Outcome:
    """End an attempt whose worker failed, asked a question or met vendor trouble, and so submitted nothing."""
    if report.status == "asked":
        question = QuestionAsked(attempt=attempt.id, text=report.cause)
        return end_attempt(session, attempt, "asked", question, detail=report.cause, report=report)
    if report.status in ("quota", "outage"):
        return end_attempt(session, attempt, report.status, detail=report.cause, report=report)
    detail = f"{report.cause}\n{report.output[-2000:]}".strip()
    return end_attempt(session, attempt, "failed", detail=detail, report=report)
