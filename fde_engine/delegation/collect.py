"""Taking in what other agents sent back: responses, questions and verdicts.

The bus's files are read rather than its events, because some of these come with no event.
"""

import os
import re
from datetime import UTC, datetime
from typing import NamedTuple

from fde_engine.attempts.attempt import carry_out
from fde_engine.attempts.ending import end_attempt, is_superseded
from fde_engine.attempts.run_commands import require_trust
from fde_engine.attempts.unfinished_work import keep
from fde_engine.attempts.work import Work
from fde_engine.coord import presence, tickets
from fde_engine.coord.team import Team
from fde_engine.coord.tickets import Response, Ticket
from fde_engine.delegation import usage_line
from fde_engine.delegation.delegate import delegate_task, handback_path, send_directives
from fde_engine.delegation.questions import take_question
from fde_engine.delegation.review import collect_reviews, unanswered_requests
from fde_engine.delegation.steered_work import STOPPED, unfinished_path
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Outcome
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError
from fde_engine.git import bundles
from fde_engine.rules import retries, reviews, steering
from fde_engine.rules.next_step import ready_tasks
from fde_engine.secret_patterns import redact
from fde_engine.session import saved_code
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Report


class News(NamedTuple):
    task: str
    agent: str
    what: str  # An attempt's outcome, "question", "approved" or "changes".


def is_awaited(engagement: Engagement) -> bool:
    """Whether another agent owes work or a verdict."""
    return bool(engagement.state.delegated_attempts or unanswered_requests(engagement))


def collect(session: Session) -> list[News]:
    delegated = session.state.delegated_attempts
    if any(attempt.started.ticket not in session.state.sent for attempt in delegated):
        with open_to_edit(session.context, session.slug) as session:
            send_directives(session)
    news = []
    for attempt in delegated:
        if what := _take_in(session, attempt):
            news.append(News(attempt.task.id, attempt.agent, what))
    for review in collect_reviews(session):
        news.append(News(review.subject, review.reviewer, "approved" if review.approved else "changes"))
    return news


def send_back(context: Context, slug: str) -> None:
    """Give requested changes to their author, and a steered task to its last holder, where that is on the bus."""
    with open_to_edit(context, slug) as session:
        agents = {attempt.agent for attempt in session.state.attempts.values() if attempt.is_delegated}
        for task in ready_tasks(session.engagement):
            author = reviews.author(session.engagement, task).agent
            if author in agents and reviews.objections(session.engagement, task):
                delegate_task(session, task, author)
            elif (attempts := retries.attempts_at(session.engagement, task)) and _was_steered(session, attempts[-1]):
                delegate_task(session, task, attempts[-1].agent)


def _was_steered(session: Session, attempt: Attempt) -> bool:
    return attempt.is_delegated and attempt.outcome == "interrupted" and bool(steering.unheard(session.state, attempt))


def lease_left(team: Team, attempt: Attempt, ticket: Ticket | None) -> float:
    """The seconds until the attempt is taken from its agent. Each sign of life starts the lease afresh."""
    signs = [datetime.fromisoformat(attempt.at)]
    if ticket:
        signs.append(ticket.timestamp)
    if seen := presence.read(team, attempt.agent):
        is_on_it = attempt.started.ticket in seen.workstreams
        is_queued_behind_other_work = seen.workstreams and ticket and ticket.status == "proposed"
        if is_on_it or is_queued_behind_other_work:
            signs.append(seen.timestamp)
    return attempt.started.lease - (datetime.now(UTC) - max(signs)).total_seconds()


def _take_in(session: Session, attempt: Attempt) -> str | None:
    """Act on what has become of one delegated attempt, and return the news, if there is any."""
    team = session.context.team(attempt.started.team)
    ticket = tickets.read(team, attempt.started.ticket)
    status = ticket.status if ticket else None
    response = _newest_response(team, attempt)
    if is_superseded(session, attempt):
        return _withdraw(session, attempt, "superseded", "The work that is wanted has changed.")
    # A ticket can be closed with no response, and a response can be missing from a stale listing.
    if response or (status == "done" and session.store.read(handback_path(attempt)) is not None):
        heard = usage_line.read_heard(response.evidence) if response else 0
        outcome = carry_out(session, attempt, lambda: _handed_back(session, attempt, response)._replace(heard=heard))
        session.store.each(session.store.delete, [handback_path(attempt), unfinished_path(attempt)])
        return outcome
    if _cannot_hear(session, team, attempt, ticket):
        cause = "cancelled" if attempt.task in session.state.cancelled else "steered"
        return _withdraw(session, attempt, "interrupted", f"It was {cause}.")
    if ticket and status == "blocked":  # Its lease does not run, since it is a person who is waited for.
        return "question" if take_question(session, attempt, ticket) else None
    if status == "abandoned":
        return _withdraw(session, attempt, "expired", f"{attempt.agent} abandoned it.")
    if lease_left(team, attempt, ticket) < 0:
        return _withdraw(session, attempt, "expired", f"{attempt.agent} gave no sign for {attempt.started.lease:g} s.")
    return None


def _cannot_hear(session: Session, team: Team, attempt: Attempt, ticket: Ticket | None) -> bool:
    """Whether a steering needs a new ticket. An agent that is at work through `work` reads it in the journal."""
    if not steering.unheard(session.state, attempt):
        return False
    if ticket and ticket.status == "blocked":  # A note does not answer its question.
        return attempt.task in session.state.cancelled
    seen = presence.read(team, attempt.agent)
    return not (seen and attempt.started.ticket in seen.workstreams)


def _newest_response(team: Team, attempt: Attempt) -> Response | None:
    """Only the agent that holds the attempt can respond to it."""
    own = [response for response in tickets.responses(team, attempt.started.ticket) if response.agent == attempt.agent]
    return own[-1] if own else None


def _handed_back(session: Session, attempt: Attempt, response: Response | None) -> Work:
    """The work that came back, in the form that a local worker's has. A response is only a claim."""
    claimed = response.outcome.lower() if response else ""
    evidence = redact(response.evidence, os.environ) if response else ""
    report = Report("submitted", evidence, usage=usage_line.read(evidence))
    if claimed == "quota":
        return _with_unfinished(session, attempt, report._replace(status="quota"))
    if claimed == "failed":
        work = _with_unfinished(session, attempt, _failed(report, "The agent reported a failure.").report)
        return work._replace(report=work.report._replace(timed_out=bool(work.commit or work.document)))
    if claimed == "stopped":
        return _with_unfinished(session, attempt, report._replace(status="stopped"))
    data = session.store.read(handback_path(attempt))
    if attempt.task.is_code:
        return _unpacked(session, attempt, report, data)
    if data is None:
        return _failed(report, "The response came with no document.")
    return Work(report, document=data)


def _with_unfinished(session: Session, attempt: Attempt, report: Report) -> Work:
    data = session.store.read(unfinished_path(attempt))
    if data and attempt.task.is_code:
        return Work(report, commit=_unpacked(session, attempt, report, data).commit)
    return Work(report, document=data or b"")


def _unpacked(stale: Session, attempt: Attempt, report: Report, bundle: bytes | None) -> Work:
    """With no bundle, the agent's code is the code that it was given."""
    require_trust(stale.engagement)
    with open_to_edit(stale.context, stale.slug) as session:
        repo = saved_code.ensure_repo(session)
        saved_code.catch_up(session, repo)
    commit = attempt.base
    if bundle is not None:
        try:
            commit = bundles.unpack(repo, bundle)
        except FdeError as error:
            return _failed(report, f"The bundle cannot be used. {error.message}")
        if not (re.fullmatch("[0-9a-f]+", commit) and repo.contains(commit, attempt.base)):
            return _failed(report, f"The bundle does not build on commit {attempt.base}.")
    return Work(report, commit=commit)


def _failed(report: Report, cause: str) -> Work:
    return Work(report._replace(status="failed", cause=cause))


def _withdraw(session: Session, attempt: Attempt, outcome: Outcome, why: str) -> Outcome:
    """The ticket is closed first, so that a crash leaves an attempt that the next `collect` ends."""
    tickets.abandon(session.context.team(attempt.started.team), attempt.started.ticket, why, attempt.agent)
    work = None if outcome == "superseded" else _with_unfinished(session, attempt, STOPPED)
    with open_to_edit(session.context, session.slug) as recording:
        if work:
            keep(recording, attempt, work)
        outcome = end_attempt(recording, attempt, outcome, detail=why)
    session.store.delete(unfinished_path(attempt))
    return outcome
