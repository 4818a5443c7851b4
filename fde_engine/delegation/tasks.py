"""`tasks`: who holds what, for how long, and whether they are still there."""

from datetime import UTC, datetime
from typing import NamedTuple

from fde_engine.coord import presence, tickets
from fde_engine.delegation.collect import last_sign
from fde_engine.engagement.state import Attempt
from fde_engine.rules import reviews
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
    now, context = datetime.now(UTC), session.context

    def since(at: str) -> int:
        return int((now - datetime.fromisoformat(at)).total_seconds())

    def present(team: str, agent: str) -> str:
        seen = presence.read(context.team(team), agent)
        return seen.state(now) if seen else "never seen"

    def holding(attempt: Attempt) -> Holding:
        started = attempt.started
        if not attempt.is_delegated:
            return Holding(started.task, attempt.agent, f"with {started.worker}", since(attempt.at), "not on the bus")
        team = context.team(started.team)
        task = tickets.read(team, started.ticket)
        left = int(started.lease - (now - last_sign(team, attempt, task)).total_seconds())
        status = task.status if task else "not sent"
        running = status in ("proposed", "active")
        status = "expired" if running and left < 0 else "to collect" if status == "done" else status
        state = present(started.team, attempt.agent)
        return Holding(
            started.task,
            attempt.agent,
            status,
            since(attempt.at),
            state,
            max(left, 0) if running else None,
            started.ticket,
        )

    engagement = session.engagement
    waiting = [asked for asked in reviews.current_requests(engagement) if not reviews.verdict(engagement, asked)]
    return session.store.each(holding, session.state.open_attempts) + [
        Holding(fact.subject, fact.reviewer, "in review", since(at), present(fact.team, fact.reviewer))
        for fact, at, *_ in session.state.review_requests
        if fact in waiting
    ]
