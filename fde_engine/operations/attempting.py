"""What every attempt shares: it is recorded, given to a worker, and ended."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from fde_engine.engagement import attempts, gates, spending
from fde_engine.engagement.attempts import PROTOTYPE
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.events import AttemptEnded, AttemptStarted, Fact, Outcome, RetriesGranted
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.steps import Step
from fde_engine.errors import FdeError
from fde_engine.guard import redact
from fde_engine.limits import TRANSCRIPT_CHARACTERS
from fde_engine.operations import integration, opening, reading
from fde_engine.operations.context import Context
from fde_engine.operations.session import Session
from fde_engine.operations.task_folder import TaskFolder
from fde_engine.views.prompts import Setting
from fde_engine.workers.protocol import Assignment, Report, Worker


def starting(session: Session, task: str, worker: str) -> AttemptStarted:
    """For code, the repo's HEAD first becomes the integration head, so that any machine can build on it."""
    base = None
    if task not in AUTHORED:
        repo = integration.ensure_repo(session)
        if not repo.branch():
            message = f"{repo.root} is on no branch, so accepted work would have nowhere to land."
            raise FdeError("wrong-branch", message, "Switch to a branch, or make one with `git switch -c NAME`.")
        base = integration.save_head(session, repo)
    return AttemptStarted(
        attempt=os.urandom(4).hex(),
        task=task,
        task_hash=attempts.task_hash(session.engagement, task),
        visit=session.state.visit_id,
        worker=worker,
        base=base,
    )


def number(session: Session, task: str) -> int:
    return 1 + len(attempts.failed_attempts(session.engagement, task))


def assign(session: Session, step: Step, worker: Worker, folder: TaskFolder, start_in: Path, *notes: str) -> Report:
    context = session.context
    prompt = reading.instructions(session, step, Setting(folder.documents, folder.output, True, notes))
    commands = [item.command for item in session.engagement.commands] if start_in == folder.code else []
    started = time.monotonic()
    with context.progress.working(f"{worker.name} is on {step.id}, attempt {number(session, step.id)}") as tick:
        assignment = Assignment(
            prompt=prompt,
            root=folder.root,
            folder=start_in,
            documents=folder.documents,
            output=folder.output,
            commands=tuple(dict.fromkeys(commands)),
            environment=folder.environment,
            timeout=context.settings.worker_timeout,
            budget=budget_left(session),
            tick=tick,
            say=lambda line: context.progress.say(redact(f"{step.id}: {line}", os.environ)),
            confirm=context.progress.confirm if context.how == "terminal" else None,
        )
        status, output, cause, usage = worker.work(assignment)
    usage = usage.replace(seconds=round(time.monotonic() - started, 1))
    return Report(status, _clipped(redact(output, os.environ)), redact(cause, os.environ), usage)


def budget_left(session: Session) -> float | None:
    budget = session.context.settings.budget
    return None if budget is None else budget - (spending.total(spending.counted(session.state)).cost or 0)


def is_over_budget(session: Session) -> bool:
    return (left := budget_left(session)) is not None and left <= 0


def _clipped(transcript: str) -> str:
    excess, half = len(transcript) - TRANSCRIPT_CHARACTERS, TRANSCRIPT_CHARACTERS // 2
    return f"{transcript[:half]}\n[{excess} characters left out]\n{transcript[-half:]}" if excess > 0 else transcript


def is_superseded(session: Session, attempt: AttemptStarted) -> bool:
    """Whether the work that was asked for is no longer the work that is wanted."""
    engagement, state = session.engagement, session.state
    moved = state.visit_id != attempt.visit or attempts.task_hash(engagement, attempt.task) != attempt.task_hash
    undone = any(blocker.step not in ("review", "collect") for blocker in gates.standing_blockers(engagement))
    return moved or state.attempts[attempt.attempt].ended is not None or (undone and attempt.task not in AUTHORED)


def end(
    session: Session,
    attempt: AttemptStarted,
    outcome: Outcome,
    *facts: Fact,
    detail: str = "",
    report: Report | None = None,
    draft: bytes | None = None,
) -> Outcome:
    """Record how it ended, in one event with whatever it brought about."""
    if earlier := session.state.attempts[attempt.attempt].ended:
        return earlier.outcome if earlier.outcome == "accepted" else "superseded"
    stage = session.journal.stage
    submitted = session.state.attempts[attempt.attempt].submitted
    _, output, hindrance, usage = report or Report("submitted", "", submitted.note if submitted else "")
    if outcome == "failed" and hindrance not in detail:
        detail = f"{detail}\n{hindrance}"
    ended = AttemptEnded(
        attempt=attempt.attempt,
        outcome=outcome,
        usage=usage,
        detail=redact(detail, os.environ).strip(),
        output=stage(output.encode()) if output else None,
        draft=stage(draft) if draft else None,
    )
    session.record(*facts, ended)
    words = {"quota": f"{attempt.worker} is out of quota", "failed": "the attempt failed"}
    session.context.progress.say(f"{attempt.task}: {words.get(outcome, outcome)}. {detail}".strip())
    return outcome


def cause(report: Report) -> str:
    return f"{report.cause}\n{report.output[-2000:]}".strip() if report.status == "failed" else report.cause


def allow_retries(context: Context, slug: str, tasks: Sequence[str]) -> None:
    with opening.edit(context, slug) as session:
        session.record(*(RetriesGranted(task=task_named(session.engagement, typed)) for typed in tasks))


def task_named(engagement: Engagement, typed: str) -> str:
    checks = dict.fromkeys((check.id.lower() for check in engagement.items("V")), PROTOTYPE)
    tasks = {task.lower(): task for task in (*AUTHORED, PROTOTYPE, *(m.id for m in engagement.items("M")))}
    if task := (checks | tasks).get(typed.lower()):
        return task
    raise FdeError("unknown-item", f"There is no task '{typed}'.", f"Use one of {', '.join(tasks.values())}.")
