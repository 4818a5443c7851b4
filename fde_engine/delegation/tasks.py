"""`tasks`: who holds what, for how long, and whether they are still there."""

from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from fde_engine.coord import presence, tickets
from fde_engine.coord.team import Team
from fde_engine.delegation.collect import lease_left
from fde_engine.delegation.review import unanswered_requests
from fde_engine.engagement.state import Attempt
from fde_engine.session.context import Context
from fde_engine.session.session import Session


class Holding(NamedTuple):
    task: str
    agent: str
    status: str
    held_seconds: int
    presence: str
    lease_seconds_left: int | None = None
    ticket: str | None = None


def holdings(session: Session) -> list[Holding]:
    """The open attempts, and then the reviews that are owed."""
    context = session.context
    found = session.store.each(partial(_attempt_holding, context), session.state.open_attempts)
    unanswered = unanswered_requests(session.engagement)
    for entry in session.state.review_requests:
        request = entry.fact
        if request in unanswered:
            seen = _presence(context.team(request.team), request.reviewer)
            found.append(Holding(request.subject, request.reviewer, "in review", _seconds_since(entry.at), seen))
    return found


def _attempt_holding(context: Context, attempt: Attempt) -> Holding:
    started, held = attempt.started, _seconds_since(attempt.at)
    if not attempt.is_delegated:
        return Holding(started.task, attempt.agent, f"with {started.worker}", held, "not on the bus")
    team = context.team(started.team)
    ticket = tickets.read(team, started.ticket)
    status = ticket.status if ticket else "not sent"
    seconds_left = None
    if status == "done":
        status = "to collect"
    elif status in ("proposed", "active"):
        left = int(lease_left(team, attempt, ticket))
        seconds_left = max(left, 0)
        if left < 0:
            status = "expired"
    seen = _presence(team, attempt.agent)
    return Holding(started.task, attempt.agent, status, held, seen, seconds_left, started.ticket)


def _presence(team: Team, agent: str) -> str:
    seen = presence.read(team, agent)
    return seen.state(datetime.now(UTC)) if seen else "never seen"


def _seconds_since(at: str) -> int:
    return int((datetime.now(UTC) - datetime.fromisoformat(at)).total_seconds())
