"""What every attempt shares: it is recorded, given to a worker, and ended."""

import os
from collections.abc import Sequence
from pathlib import Path

from fde_engine.engagement import attempts, gates
from fde_engine.engagement.attempts import PROTOTYPE
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.events import AttemptEnded, AttemptStarted, Fact, Outcome, RetriesGranted
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.steps import Step
from fde_engine.errors import FdeError
from fde_engine.guard import redact
from fde_engine.operations import opening, reading
from fde_engine.operations.context import Context
from fde_engine.operations.session import Session
from fde_engine.operations.task_folder import TaskFolder
from fde_engine.views.prompts import Setting
from fde_engine.workers.protocol import Assignment, Report, Worker


def start(session: Session, task: str, worker: Worker) -> AttemptStarted:
    fact = AttemptStarted(
        attempt=os.urandom(4).hex(),
        task=task,
        task_hash=attempts.task_hash(session.engagement, task),
        visit=session.state.visit_id,
        worker=worker.name,
    )
    session.record(fact)
    return fact


def number(session: Session, task: str) -> int:
    return 1 + len(attempts.failed_attempts(session.engagement, task))


def assign(session: Session, step: Step, worker: Worker, folder: TaskFolder, start_in: Path, *notes: str) -> Report:
    context = session.context
    prompt = reading.instructions(session, step, Setting(folder.documents, folder.output, True, notes))
    with context.progress.working(f"{worker.name} is on {step.id}, attempt {number(session, step.id)}") as tick:
        return worker.work(Assignment(prompt, start_in, folder.environment, context.settings.worker_timeout, tick))


def is_superseded(session: Session, attempt: AttemptStarted) -> bool:
    """Whether the work that was asked for is no longer the work that is wanted."""
    engagement, state = session.engagement, session.state
    moved = state.visit_id != attempt.visit or attempts.task_hash(engagement, attempt.task) != attempt.task_hash
    undone = bool(gates.standing_blockers(engagement))
    return moved or state.attempts[attempt.attempt].ended is not None or (undone and attempt.task not in AUTHORED)


def end(
    session: Session,
    attempt: AttemptStarted,
    outcome: Outcome,
    *facts: Fact,
    detail: str = "",
    output: str = "",
    draft: bytes | None = None,
) -> Outcome:
    """Record how it ended, in one event with whatever it brought about."""
    stage = session.journal.stage
    ended = AttemptEnded(
        attempt=attempt.attempt,
        outcome=outcome,
        detail=redact(detail, os.environ),
        output=stage(output.encode()) if output else None,
        draft=stage(draft) if draft else None,
    )
    session.record(*facts, ended)
    words = {"quota": f"{attempt.worker} is out of quota", "failed": "the attempt failed"}
    session.context.progress.say(f"{attempt.task}: {words.get(outcome, outcome)}. {detail}".strip())
    return outcome


def cause(report: Report) -> str:
    return f"{report.cause}\n{report.output[-2000:]}".strip() if report.status == "failed" else ""


def allow_retries(context: Context, slug: str, tasks: Sequence[str]) -> None:
    with opening.edit(context, slug) as session:
        session.record(*(RetriesGranted(task=_task(session.engagement, typed)) for typed in tasks))


def _task(engagement: Engagement, typed: str) -> str:
    checks = dict.fromkeys((check.id.lower() for check in engagement.items("V")), PROTOTYPE)
    tasks = {task.lower(): task for task in (*AUTHORED, PROTOTYPE, *(m.id for m in engagement.items("M")))}
    if task := (checks | tasks).get(typed.lower()):
        return task
    raise FdeError("unknown-item", f"There is no task '{typed}' to retry.", f"Use one of {', '.join(tasks.values())}.")
