"""`steer`: a note for the worker on one task, or stopping that task."""

from functools import partial
from typing import NamedTuple

from fde_engine import limits
from fde_engine.engagement.facts import TaskSteered
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError, required
from fde_engine.machine.live_folder import nudge
from fde_engine.remedies import do
from fde_engine.rules import steering
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.store.batching import once_saved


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
        once_saved(session.store.unguarded, partial(nudge, session.memory))
    return Steered(task, session)
