"""Taking in what other agents sent back: responses, questions and verdicts.

The bus's files are read rather than its events, because some of these come with no event.
"""

import os
import re
from typing import NamedTuple

from fde_engine.attempts.attempt import carry_out
from fde_engine.attempts.commands.run_commands import require_trust
from fde_engine.attempts.do_work import Work
from fde_engine.attempts.ending import end_attempt, is_superseded
from fde_engine.attempts.unfinished_work import keep
from fde_engine.coord import events, presence, roles, tickets
from fde_engine.coord.team import Team
from fde_engine.coord.tickets import Response, Ticket
from fde_engine.delegation import usage_line
from fde_engine.delegation.custody import Custody, custody_of_attempt, lease_left
from fde_engine.delegation.delegate import delegate_task, handback_path, send_directives
from fde_engine.delegation.questions import take_answer, take_question
from fde_engine.delegation.review import unanswered_requests
from fde_engine.delegation.roles import warn_of_trouble
from fde_engine.delegation.steered_work import STOPPED, unfinished_path
from fde_engine.delegation.verdicts import collect_reviews
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import AttemptTaken, Outcome
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError
from fde_engine.git import bundles
from fde_engine.rules import retries, reviews, steering
from fde_engine.rules.next_step import ready_tasks
from fde_engine.secret_patterns import redact
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Report


class News(NamedTuple):
    task: str
    agent: str
    what: str  # An attempt's outcome, "question", "answered", "approved" or "changes".
    to: str  # Whom it was sent to: the agent, or a role or another agent from whom the agent has it.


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
        if item := _take_in(session, attempt):
            news.append(item)
    for review in collect_reviews(session):
        what = "approved" if review.approved else "changes"
        news.append(News(review.subject, review.reviewer, what, review.asked or review.reviewer))
    return news


def send_back(context: Context, slug: str) -> None:
    """Give requested changes to their author, and a steered task to its last holder, where that is on the bus."""
    with open_to_edit(context, slug) as session:
        latest = {attempt.agent: attempt for attempt in session.state.attempts.values() if attempt.is_delegated}
        for task in ready_tasks(session.engagement):
            author = reviews.author(session.engagement, task).agent
            if author in latest and reviews.objections(session.engagement, task):
                delegate_task(session, task, _successor(context, latest[author]))
            elif (attempts := retries.attempts_at(session.engagement, task)) and _was_steered(session, attempts[-1]):
                delegate_task(session, task, _successor(context, attempts[-1]))


def _successor(context: Context, attempt: Attempt) -> str:
    """The attempt's agent, or the role through which it had the work if it has since left that."""
    role = roles.read(context.team(), attempt.addressee)
    return attempt.addressee if role and attempt.agent not in role.holders() else attempt.agent


def _was_steered(session: Session, attempt: Attempt) -> bool:
    return attempt.is_delegated and attempt.outcome == "interrupted" and bool(steering.unheard(session.state, attempt))


def _take_in(session: Session, attempt: Attempt) -> News | None:
    """Act on what has become of one delegated attempt, and return the news, if there is any."""
    team = session.context.team(attempt.started.team)
    custody = custody_of_attempt(team, attempt)
    response = _newest_response(session, team, attempt, custody)
    holder = response.agent if response else custody.holder
    if holder != attempt.agent:
        if not response:
            _tell_new_holder(team, custody)
        with open_to_edit(session.context, session.slug) as session:
            session.record(AttemptTaken(attempt=attempt.id, agent=holder))
        attempt = session.state.attempts[attempt.id]
    what = _act_on(session, team, attempt, custody, response)
    return News(attempt.task.id, holder, what, attempt.addressee) if what else None


def _act_on(session: Session, team: Team, attempt: Attempt, custody: Custody, response: Response | None) -> str | None:
    ticket = custody.ticket
    status = ticket.status if ticket else None
    if is_superseded(session, attempt):
        return _withdraw(session, attempt, "superseded", "The work that is wanted has changed.")
    is_answered = ticket and ticket.answer and take_answer(session, attempt, ticket)
    is_closed_without_response = ticket and status == "done" and not ticket.closing_response
    if response or (is_closed_without_response and session.store.read(handback_path(attempt)) is not None):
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
    if ticket and ticket.answer and status == "active":  # Passing the answer on has started its lease afresh.
        return "answered" if is_answered else None
    if custody.role and custody.has_lapsed:
        return _withdraw(
            session, attempt, "expired", f"{attempt.agent}'s lease of the role {custody.role.name} lapsed."
        )
    warn_of_trouble(session.context, custody.role)
    if lease_left(team, attempt, custody) < 0:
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


def _tell_new_holder(team: Team, custody: Custody) -> None:
    """Reassigning a ticket sends no event. A holder of its role looks at the tickets themselves, and needs none."""
    is_looking = custody.role and custody.holder in custody.role.holders()
    if custody.ticket and custody.ticket.status in ("proposed", "active") and not is_looking:
        events.send(team, "directive", custody.holder, custody.ticket.slug)


def _newest_response(session: Session, team: Team, attempt: Attempt, custody: Custody) -> Response | None:
    """Only whoever has the ticket can respond to it. The response comes back in the name of the one to credit."""
    closing = custody.ticket.closing_response if custody.ticket else None
    newest = None
    for response in filter(None, [closing, *tickets.responses(team, attempt.started.ticket)]):
        if author := custody.author_of(response):
            newest = response._replace(agent=author)
        else:
            message = f"The response of {response.agent} to {attempt.task} does not count: it is with {custody.holder}."
            session.context.warn_once(message)
    return newest


def _handed_back(session: Session, attempt: Attempt, response: Response | None) -> Work:
    """The work that came back, in the form that a local worker's has. A response is only a claim."""
    claimed = response.outcome.lower() if response else ""
    evidence = redact(response.evidence, os.environ) if response else ""
    report = Report("submitted", evidence, usage=usage_line.read(evidence))
    if claimed == "quota":
        return _with_unfinished(session, attempt, report._replace(status="quota"))
    if claimed == "outage":
        return _with_unfinished(session, attempt, report._replace(status="outage"))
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
        repo = user_repo.ensure_repo(session)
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
