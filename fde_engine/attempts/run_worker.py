"""Giving one step to a worker, and taking its report."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fde_engine.attempts.commands.sandbox_choice import confinement_for, remove_links_out
from fde_engine.attempts.commands.variables import redacted
from fde_engine.attempts.instructions import instructions
from fde_engine.attempts.live_attempt import LiveAttempt, Stopped, in_hand
from fde_engine.attempts.live_output import LiveOutput
from fde_engine.attempts.task_folder import TaskFolder
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Usage
from fde_engine.git.repo import Repo
from fde_engine.limits import LIVE_TRANSCRIPT_BYTES, QUESTION_CHARACTERS, TRANSCRIPT_CHARACTERS
from fde_engine.machine.live_folder import LiveFolder
from fde_engine.progress import WorkerRunning, WorkerSaid
from fde_engine.render.prompts import Workplace
from fde_engine.rules import cost, retries
from fde_engine.rules.lessons import quoting_fault
from fde_engine.rules.next_step import Step
from fde_engine.session.session import Session
from fde_engine.text import with_plain_line_ends
from fde_engine.workers.protocol import Assignment, Report, Worker
from fde_engine.workers.routing import record_use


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
    commit_message = None if folder.output else folder.commit_message
    workplace = Workplace(
        folder.documents,
        folder.output,
        worker=True,
        notes=tuple(notes),
        question=folder.question,
        commit_message=commit_message,
    )
    prompt = instructions(session, step, workplace)
    is_in_code = start_in == folder.workdir
    commands = [item.command for item in engagement.commands if item.command] if is_in_code else []
    activity = WorkerRunning(step.id, worker.name, retries.attempt_number(engagement, step.task))
    confinement = confinement_for(session, folder, repo)
    if confinement:
        remove_links_out(folder)  # Set-up has run here.
    folder.question.parent.mkdir(exist_ok=True)
    live = in_hand()
    live.show(stage="worker", item="")
    started = time.monotonic()
    with context.progress.working(activity) as tick:
        assignment = Assignment(
            prompt=prompt,
            root=folder.root,
            folder=start_in,
            documents=folder.documents,
            output=folder.output,
            question=folder.question,
            commands=tuple(dict.fromkeys(commands)),
            environment=folder.environment,
            timeout=context.settings.worker_timeout,
            budget=cost.budget_left(session.state, context.settings.budget),
            tick=partial(_tick, live, LiveOutput(engagement, tick)),
            say=lambda line: context.progress.tell(WorkerSaid(step.id, redacted(engagement, line))),
            confirm=context.progress.confirm if context.how == "terminal" else None,
            confinement=confinement,
            commit_message=commit_message,
            top=folder.code if is_in_code and folder.workdir != folder.code else None,
            transcribe=live.transcribe,
            report_usage=live.count,
        )
        report = _work_until_stopped(engagement, live, worker, assignment)
    if confinement:
        remove_links_out(folder)
    seconds = time.monotonic() - started
    usage = report.usage.model_copy(update={"seconds": round(seconds, 1)})
    record_use(context, worker.name, report, step.task.is_code)
    transcript = _clipped(redacted(engagement, report.output), TRANSCRIPT_CHARACTERS)
    if report.status != "stopped" and (question := _question(engagement, folder)):
        if fault := quoting_fault(engagement, "The question", question):
            return Report("failed", transcript, fault, usage)
        return Report("asked", transcript, question, usage)
    timed_out = report.status == "failed" and seconds >= assignment.timeout
    cause = redacted(engagement, report.cause)
    return report._replace(output=transcript, cause=cause, usage=usage, timed_out=timed_out)


def _tick(live: LiveAttempt, show: LiveOutput, chunk: bytes) -> None:
    show(chunk)
    live.stop_if_asked()


def _work_until_stopped(engagement: Engagement, live: LiveAttempt, worker: Worker, assignment: Assignment) -> Report:
    report = None
    try:
        report = worker.work(assignment)
    except (Stopped, KeyboardInterrupt) as stop:
        if live.folder is None:  # A review leaves nothing to keep.
            raise
        if isinstance(stop, KeyboardInterrupt):
            live.interruption = stop
    live.transcribe(b"\n")
    if report:
        return report
    assert live.folder
    return stopped_report(engagement, live.folder, live.state.usage)


def stopped_report(engagement: Engagement, folder: LiveFolder, usage: Usage) -> Report:
    """A worker that is stopped gives no report, so one is made from what it showed as it went."""
    transcript, _ = folder.read(limit=LIVE_TRANSCRIPT_BYTES)
    return Report("stopped", redacted(engagement, _clipped(transcript.strip(), TRANSCRIPT_CHARACTERS)), usage=usage)


def _question(engagement: Engagement, folder: TaskFolder) -> str:
    """What the worker asked, if anything."""
    asked = with_plain_line_ends(folder.written(folder.question).decode(errors="replace"))
    return _clipped(redacted(engagement, asked.strip()), QUESTION_CHARACTERS)


def _clipped(text: str, limit: int) -> str:
    excess, half = len(text) - limit, limit // 2
    if excess <= 0:
        return text
    return f"{text[:half]}\n[{excess} characters left out]\n{text[-half:]}"
