"""`tasks`: who holds what, for how long, and whether they are still there."""

from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from fde_engine.coord import presence, tickets
from fde_engine.coord.team import Team
from fde_engine.delegation.custody import Custody, custody_of_attempt, lease_left
from fde_engine.delegation.review import custody_of_review, unanswered_requests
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
    role: str | None = None
    role_state: str | None = None


def holdings(session: Session) -> list[Holding]:
    """The open attempts, and then the reviews that are owed."""
    context = session.context
    found = session.store.each(partial(_attempt_holding, context), session.state.open_attempts)
    unanswered = unanswered_requests(session.engagement)
    for entry in session.state.review_requests:
        request = entry.fact
        if request in unanswered:
            custody = custody_of_review(session, request)
            is_closed = custody.ticket and custody.ticket.status in tickets.CLOSED
            status = "review closed" if is_closed else "in review"
            found.append(_holding(context.team(request.team), request.subject, custody, status, entry.at))
    return found


def _attempt_holding(context: Context, attempt: Attempt) -> Holding:
    started, held = attempt.started, _seconds_since(attempt.at)
    if not attempt.is_delegated:
        return Holding(started.task, attempt.agent, f"with {started.worker}", held, "not on the bus")
    team = context.team(started.team)
    custody = custody_of_attempt(team, attempt)
    ticket = custody.ticket
    status = ticket.status if ticket else "not sent"
    seconds_left = None
    closing = ticket.closing_response if ticket else None
    if closing and not any(map(custody.author_of, [closing, *tickets.responses(team, started.ticket)])):
        status = f"closed by {closing.agent}, who does not have it"
    elif status == "done":
        status = "to collect"
    elif status in ("proposed", "active"):
        left = int(lease_left(team, attempt, custody))
        seconds_left = max(left, 0)
        if left < 0 or custody.has_lapsed:
            status, seconds_left = "expired", 0
    holding = _holding(team, started.task, custody, status, attempt.at)
    return holding._replace(lease_seconds_left=seconds_left, ticket=started.ticket)


def _holding(team: Team, task: str, custody: Custody, status: str, since: str) -> Holding:
    """A role is as present as the holder who was seen last."""
    seen = filter(None, (presence.read(team, agent) for agent in custody.agents()))
    last = max(seen, key=lambda sign: sign.timestamp, default=None)
    state = last.state(datetime.now(UTC)) if last else "never seen"
    holding = Holding(task, custody.holder, status, _seconds_since(since), state)
    return holding._replace(role=custody.role.name, role_state=custody.role.state) if custody.role else holding


def _seconds_since(at: str) -> int:
    return int((datetime.now(UTC) - datetime.fromisoformat(at)).total_seconds())
