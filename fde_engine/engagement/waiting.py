"""Who an engagement waits on, and what is asked of the client. It is the same on every machine."""

from typing import NamedTuple

from fde_engine.engagement import gates
from fde_engine.engagement.snapshot import Engagement, Local
from fde_engine.engagement.steps import Step, next_step


class Waiting(NamedTuple):
    on: str  # client, engineer, the agents that hold work, or nobody.
    what: str


def shared(engagement: Engagement) -> Engagement:
    """Without what only this machine knows: its own commits, its trust and its cap on attempts."""
    local = engagement.local
    plain = Local(local.primitives, local.base_types, trusted=engagement.commands_hash, faults=local.faults)
    alike = Engagement(engagement.slug, engagement.state, engagement.texts, plain)
    is_same = (alike.tree, alike.local.attempt_cap) == (engagement.tree, local.attempt_cap) and engagement.trusted
    return engagement if is_same else alike


def waiting(engagement: Engagement) -> Waiting:
    if gates.is_complete(engagement):
        return Waiting("nobody", "")
    step = next_step(shared(engagement))
    if step.kind in _OF_THE_CLIENT:
        return Waiting("client", _what(step))
    holders = [attempt.agent for attempt in engagement.state.open_attempts]
    if step.kind == "collect" and not holders:
        holders = [entry.fact.reviewer for entry in engagement.state.review_requests if entry.fact.subject == step.id]
    return Waiting(", ".join(dict.fromkeys(holders)) or "engineer", _what(step))


_OF_THE_CLIENT = ("interview", "approve", "attest", "waive", "question")


def _what(step: Step) -> str:
    words = {
        "repair": "mend the journal",
        "settle": "settle the phase",
        "resolve": "resolve a conflict in {}",
        "document": "write the {}",
        "interview": "answer the interview",
        "approve": "approve the {}",
        "prototype": "build the prototype",
        "milestone": "build {}",
        "verify": "run the checks",
        "attest": "do the manual check {}",
        "waive": "decide on a waiver",
        "stuck": "find why {} keeps failing",
        "question": "answer {}",
        "review": "get {} reviewed",
        "collect": "hand back {}",
        "advance": "move on to {}",
    }
    return words.get(step.kind, step.kind).format(step.id)
