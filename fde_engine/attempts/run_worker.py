"""Giving one step to a worker, and taking its report."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from fde_engine.attempts.confinement import confinement_for, remove_links_out
from fde_engine.attempts.instructions import instructions
from fde_engine.attempts.task_folder import TaskFolder
from fde_engine.git.repo import Repo
from fde_engine.limits import TRANSCRIPT_CHARACTERS
from fde_engine.progress import WorkerRunning, WorkerSaid
from fde_engine.render.prompts import Workplace
from fde_engine.rules import cost, retries
from fde_engine.rules.next_step import Step
from fde_engine.secrets_guard import redact
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Assignment, Report, Worker


def run_worker(
    session: Session,
    step: Step,
    worker: Worker,
    folder: TaskFolder,
    start_in: Path,
    notes: Sequence[str] = (),
    repo: Repo | None = None,
) -> Report:
    context, engagement = session.context, session.engagement
    assert step.task
    prompt = instructions(session, step, Workplace(folder.documents, folder.output, worker=True, notes=tuple(notes)))
    commands = [item.command for item in engagement.commands if item.command] if start_in == folder.code else []
    activity = WorkerRunning(step.id, worker.name, retries.attempt_number(engagement, step.task))
    confinement = confinement_for(session, folder, repo)
    if confinement:
        remove_links_out(folder)  # Set-up has run here.
    started = time.monotonic()
    with context.progress.working(activity) as tick:
        assignment = Assignment(
            prompt=prompt,
            root=folder.root,
            folder=start_in,
            documents=folder.documents,
            output=folder.output,
            commands=tuple(dict.fromkeys(commands)),
            environment=folder.environment,
            timeout=context.settings.worker_timeout,
            budget=cost.budget_left(session.state, context.settings.budget),
            tick=tick,
            say=lambda line: context.progress.tell(WorkerSaid(step.id, redact(line, os.environ))),
            confirm=context.progress.confirm if context.how == "terminal" else None,
            confinement=confinement,
        )
        report = worker.work(assignment)
    if confinement:
        remove_links_out(folder)
    usage = report.usage.model_copy(update={"seconds": round(time.monotonic() - started, 1)})
    return Report(report.status, _clipped(redact(report.output, os.environ)), redact(report.cause, os.environ), usage)


def _clipped(transcript: str) -> str:
    excess, half = len(transcript) - TRANSCRIPT_CHARACTERS, TRANSCRIPT_CHARACTERS // 2
    if excess <= 0:
        return transcript
    return f"{transcript[:half]}\n[{excess} characters left out]\n{transcript[-half:]}"
