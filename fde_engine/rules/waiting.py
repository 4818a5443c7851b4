"""Who an engagement waits on, and for what. It is the same on every machine."""

from typing import NamedTuple

from fde_engine.engagement.engagement import Engagement, Local
from fde_engine.rules import deliveries, gates
from fde_engine.rules.next_step import TRAITS, is_the_clients, next_step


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
        is_open = deliveries.awaits_acceptance(engagement.state)
        return Waiting("client", "accept the delivery") if is_open else Waiting("nobody", "")
    state, step = engagement.state, next_step(shared(engagement))
    errand = TRAITS[step.kind].errand.format(step.id)
    if is_the_clients(engagement, step):
        return Waiting("client", errand)
    holders = [attempt.agent for attempt in state.open_attempts]
    if step.kind == "collect" and not holders:
        holders = [entry.fact.reviewer for entry in state.review_requests if entry.fact.subject == step.id]
    return Waiting(", ".join(dict.fromkeys(holders)) or "engineer", errand)
