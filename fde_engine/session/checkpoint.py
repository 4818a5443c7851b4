"""Checkpoints, for agents that know the coord bus and not the journal."""

import os
from functools import partial

from fde_engine.coord import checkpoints
from fde_engine.coord.names import agent_key, is_name
from fde_engine.coord.team import Team
from fde_engine.engagement.facts import Parked
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules.next_step import next_step
from fde_engine.secret_patterns import redact
from fde_engine.session.context import Context
from fde_engine.session.session import Session
from fde_engine.store.layout import ticket_prefix
from fde_engine.text import printable

LATEST_DECISIONS = 20


def write_checkpoint(session: Session) -> None:
    """Have a checkpoint written along with the views. It leaves the tasks on the bus as they are."""
    engagement, state = session.engagement, session.state
    parked = state.parked.fact if state.parked else Parked()
    questions = [*parked.open_questions, *(text for _, text in state.open_questions.values())]
    actions = [*parked.next_actions, redact(str(COMMAND_LINE.step(engagement, next_step(engagement))), os.environ)]
    save = partial(
        checkpoints.save,
        checkpoint_team(session.context),
        ticket_prefix(session.slug).rstrip("-"),
        f"{printable(state.title)}: the FDE engagement {session.slug}, in {engagement.phase}",
        [printable(entry.fact.text) for entry in state.decisions[-LATEST_DECISIONS:]],
        [printable(action) for action in actions],
        [printable(question) for question in questions],
        [f"{session.root}/", f"{session.journal.root}/"],
    )
    session.afterwards.append(save)


def checkpoint_team(context: Context) -> Team:
    """The team to save a checkpoint in. An agent whose name the bus does not allow gets one that is made from it."""
    agent = context.settings.agent
    return Team(context.store, context.settings.team, agent if is_name(agent) else agent_key(agent))
