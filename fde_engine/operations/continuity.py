"""Checkpoints, for agents that know the coord bus and not the journal."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from fde_engine.coord import checkpoints, tasks
from fde_engine.coord.checkpoints import Checkpoint
from fde_engine.coord.names import agent_key, is_name
from fde_engine.coord.tasks import Task
from fde_engine.coord.team import Team
from fde_engine.engagement.events import Parked
from fde_engine.engagement.steps import next_step
from fde_engine.errors import FdeError
from fde_engine.guard import redact
from fde_engine.operations import opening
from fde_engine.operations.context import Context
from fde_engine.operations.session import Session
from fde_engine.stores.layout import check_slug, ticket_prefix
from fde_engine.views.resume import Section

LATEST_DECISIONS = 20


class Bus(NamedTuple):
    """What the bus says about an engagement, read afresh."""

    checkpoint: Checkpoint | None = None
    owed: tuple[Task, ...] = ()
    is_ours: bool = False  # The checkpoint repeats the journal.

    def as_json(self) -> dict[str, object]:
        found = self.checkpoint
        checkpoint = found and found._asdict() | {
            "created_at": found.created_at.isoformat(),
            "age_seconds": _age(found),
        }
        owed = [{"ticket": task.slug, "assignee": task.assignee, "status": task.status} for task in self.owed]
        return {"checkpoint": checkpoint, "owed": owed}

    def sections(self) -> list[Section]:
        lines = []
        if found := self.checkpoint:
            hours = _age(found) // 3600
            age = "under an hour" if hours < 1 else f"{hours} hour(s)" if hours < 48 else f"{hours // 24} days"
            lines = [f"- By {found.agent}, {age} old ({found.created_at:%Y-%m-%dT%H:%M:%SZ}): {found.objective}"]
            notes = {"Next": found.next_actions, "Open question": found.open_questions, "Decided": found.decisions}
            lines += [f"- {label}: {text}" for label, texts in notes.items() for text in texts if not self.is_ours]
        owed = [f"- {task.title}: {task.status}, with {task.assignee} ({task.slug})" for task in self.owed]
        see = "`fde-engine resume --json`"
        return [Section("Newest checkpoint", 3, lines, see), Section("Owed on the bus", 2, owed, see)]


def checkpoint(session: Session) -> None:
    """It is written with the views. It closes nothing that is owed."""
    engagement, state = session.engagement, session.state
    parked = state.parked.fact if state.parked else Parked()
    questions = [*parked.open_questions, *(text for _, text in state.open_questions.values())]
    save = partial(
        checkpoints.save,
        _team(session.context),
        ticket_prefix(session.slug).rstrip("-"),
        f"{state.title}: the FDE engagement {session.slug}, in {engagement.phase}",
        [entry.fact.text for entry in state.decisions[-LATEST_DECISIONS:]],
        [*parked.next_actions, redact(str(next_step(engagement)), os.environ)],
        questions,
        [f"{session.root}/", f"{session.journal.root}/"],
    )
    session.afterwards.append(save)


def resume(context: Context, slug: str) -> tuple[Session, Bus]:
    """The bus is read beside the journal, and trouble with it does not hold back the brief."""
    check_slug(slug)
    team, prefix = _team(context), ticket_prefix(slug)

    def guarded(read: Callable[[], Any]) -> Any:
        try:
            return read()
        except FdeError as error:
            context.progress.say(f"The brief lacks what the bus holds. {error.message}")
            return None

    calls: list[Callable[[], Any]] = [
        partial(guarded, lambda: checkpoints.newest(team, prefix.rstrip("-"), checkpoints.members(team))),
        partial(guarded, lambda: tasks.owed(team, prefix)),
        partial(opening.read, context, slug),
    ]
    newest, owed, session = context.store.each(lambda call: call(), calls)
    ours = tuple(task for task in owed or () if task.fields.get("fde_engagement") == slug)
    return session, Bus(newest, ours, bool(newest) and f"{session.journal.root}/" in newest.artifacts)


def _team(context: Context) -> Team:
    """Someone who never delegates needs no name that the bus allows."""
    agent = context.settings.agent
    return Team(context.store, context.settings.team, agent if is_name(agent) else agent_key(agent))


def _age(found: Checkpoint) -> int:
    return max(0, int((datetime.now(UTC) - found.created_at).total_seconds()))
