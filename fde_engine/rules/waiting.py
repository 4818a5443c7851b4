"""Who an engagement waits on, for what, and since when. It is the same on every machine."""

from typing import NamedTuple

from fde_engine.documents.catalog import authored_at
from fde_engine.engagement import facts as ev
from fde_engine.engagement.engagement import Engagement, Local
from fde_engine.rules import deliveries, gates
from fde_engine.rules.next_step import TRAITS, is_the_clients, next_step

# Recording one of these ends no wait and begins none.
_ASIDES = (
    ev.AttemptTaken,
    ev.Decided,
    ev.DirectiveSent,
    ev.Discovered,
    ev.Invited,
    ev.LessonsRecalled,
    ev.LinksRevoked,
    ev.Parked,
    ev.Retitled,
    ev.SourceAdded,
    ev.Surveyed,
    ev.UnknownFact,
)


class Waiting(NamedTuple):
    on: str  # client, engineer, the agents that hold work, or nobody.
    what: str


def shared(engagement: Engagement) -> Engagement:
    """The engagement without what only this machine knows: its own commits, its trust and its cap on attempts."""
    own = engagement.local
    plain = Local(trusted=engagement.commands_hash, faults=own.faults, needs_upgrade=own.needs_upgrade)
    alike = engagement.with_local(plain)
    # Where nothing differs the original is kept, since its blockers have been worked out already.
    is_same = engagement.trusted and alike.tree == engagement.tree and plain.attempt_cap == own.attempt_cap
    return engagement if is_same else alike


def waiting(engagement: Engagement) -> Waiting:
    if gates.is_complete(engagement):
        if deliveries.open_rejection(engagement.state):
            return Waiting("engineer", "act on the rejected delivery")
        is_open = deliveries.awaits_acceptance(engagement.state)
        return Waiting("client", "accept the delivery") if is_open else Waiting("nobody", "")
    state, step = engagement.state, next_step(shared(engagement))
    errand = TRAITS[step.kind].errand.format(step.id)
    if is_the_clients(engagement, step):
        return Waiting("client", errand)
    if step.kind == "milestone" and state.open_attempts:
        errand = TRAITS[step.kind].errand.format(", ".join(attempt.task.id for attempt in state.open_attempts))
    holders = [attempt.agent for attempt in state.open_attempts]
    if step.kind == "collect" and not holders:
        holders = [entry.fact.reviewer for entry in state.review_requests if entry.fact.subject == step.id]
    return Waiting(", ".join(dict.fromkeys(holders)) or "engineer", errand)


def waiting_since(engagement: Engagement) -> str:
    """When the work last moved. A worker's question counts from when it was asked, since other work goes on."""
    state = engagement.state
    for attempt, text in state.open_questions.values():
        for fact, at, *_ in state.entries:
            if isinstance(fact, ev.QuestionAsked) and (fact.attempt, fact.text) == (attempt.id, text):
                return at
    moved = next((entry.at for entry in reversed(state.entries) if _moves_the_work(entry.fact)), state.updated_at)
    return min(moved, state.updated_at)  # An engagement that was imported is older than its events.


def _moves_the_work(fact: ev.Fact) -> bool:
    if isinstance(fact, ev.Revised):
        return authored_at(fact.path) is not None
    return not isinstance(fact, _ASIDES)
