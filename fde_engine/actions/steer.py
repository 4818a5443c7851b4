"""`steer`: a note for the worker on one task, or stopping that task."""

from functools import partial
from typing import NamedTuple

from fde_engine import limits
from fde_engine.actions import Json
from fde_engine.engagement.facts import TaskSteered
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError, required
from fde_engine.machine.live_folder import is_running, nudge
from fde_engine.remedies import Notice, do
from fde_engine.rules import retries, steering
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.session.under_way import UnderWay, cancelled_notice, under_way


class Steered(NamedTuple):
    task: Task
    session: Session  # As it stands afterwards.


def steer(context: Context, slug: str, typed: str, note: str) -> Steered:
    """The note restarts a running worker on its work so far, and resumes a task that was cancelled."""
    context.require_person("steer a task")
    note = required(note, "The note")
    limits.check("The note", len(note), limits.NOTE_CHARACTERS, "characters", "Put what lasts in the plan.")
    return _record(context, slug, typed, note)


def cancel(context: Context, slug: str, typed: str) -> Steered:
    """Its work is kept, and it is not handed out again until it is steered or retried."""
    context.require_person("cancel a task")
    return _record(context, slug, typed, note="")


def _record(context: Context, slug: str, typed: str, note: str) -> Steered:
    with open_to_edit(context, slug) as session:
        task = steering.steerable_task(session.engagement, typed)
        if steering.is_done(session.engagement, task):
            raise FdeError("not-ready", f"{task} is done, so no worker would hear of this.", do("next", slug))
        if note or task not in session.state.cancelled:
            session.record(TaskSteered(task=task.id, note=note, cancels=not note))
        session.store.once_saved(partial(nudge, session.memory))
    return Steered(task, session)


def describe(steered: Steered) -> Json:
    task, session = steered
    attempt = next((one for one in under_way(session) if one.attempt.task == task), None)
    return {
        "slug": session.slug,
        "task": task.id,
        "cancelled": task in session.state.cancelled,
        "attempt": attempt.attempt.id if attempt else None,
        "summary": session.context.wording.notice(_what_follows(steered, attempt)),
    }


def _what_follows(steered: Steered, attempt: UnderWay | None) -> Notice:
    task, session = steered
    if task in session.state.cancelled:
        return cancelled_notice(session.slug, task)
    if attempt and attempt.liveness == "live":
        return Notice(f"Noted. The worker on {task} restarts with it, on its work so far.")
    if attempt and attempt.liveness != "dead":
        return Notice(f"Noted. It reaches {attempt.attempt.agent}, who has {task}, through the store.")
    for id, (asker, _) in session.state.open_questions.items():
        if asker.task == task:
            return Notice(f"Noted, but {task} still waits for an answer.", do("answer-worker", session.slug, id))
    if retries.is_exhausted(session.engagement, task):
        return Notice(f"Noted, but {task} has used up its attempts.", do("retry", session.slug, task.id))
    noted = f"Noted for the next attempt at {task}."
    return Notice(noted) if is_running(session.memory) else Notice(noted, do("continue", session.slug))
