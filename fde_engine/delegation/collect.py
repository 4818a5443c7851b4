"""`collect`: taking in responses, blocks and verdicts. Files are read, because some of these send no event."""

import os
import re
from datetime import UTC, datetime
from typing import NamedTuple

from fde_engine.attempts.attempt import carry_out
from fde_engine.attempts.ending import end_attempt, is_superseded
from fde_engine.attempts.run_commands import require_trust
from fde_engine.attempts.work import Work, passes_on_base
from fde_engine.coord import events, presence, tickets
from fde_engine.coord.team import Team
from fde_engine.coord.tickets import Response, Ticket
from fde_engine.delegation import usage_line
from fde_engine.delegation.delegate import delegate_task, handback_path, send_directives
from fde_engine.delegation.review import collect_reviews
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Outcome, QuestionAnswered, QuestionAsked
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError, required
from fde_engine.git import bundles
from fde_engine.rules import reviews
from fde_engine.rules.next_step import ready_tasks
from fde_engine.secrets_guard import redact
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
    delegated = bool(engagement.state.delegated_attempts)
    return delegated or any(not reviews.verdict(engagement, asked) for asked in reviews.current_requests(engagement))


def collect(session: Session) -> list[News]:
    context, slug = session.context, session.slug
    delegated = session.state.delegated_attempts
    if any(attempt.started.ticket not in session.state.sent for attempt in delegated):
        with open_to_edit(context, slug) as session:
            send_directives(session)
    news = [News(a.started.task, a.agent, what) for a in delegated if (what := _take_in(session, a))]
    for review in collect_reviews(session):
        news.append(News(review.subject, review.reviewer, "approved" if review.approved else "changes"))
    return news


def send_back(context: Context, slug: str) -> None:
    """Give requested changes to their author, where that is an agent on the bus."""
    with open_to_edit(context, slug) as session:
        agents = {attempt.agent for attempt in session.state.attempts.values() if attempt.is_delegated}
        for task in ready_tasks(session.engagement):
            author = reviews.author(session.engagement, task).agent
            if author in agents and reviews.objections(session.engagement, task):
                delegate_task(session, task, author)


def answer_question(context: Context, slug: str, id: str, text: str) -> str:
    """Returns the agent that was told."""
    context.require_person("answer")
    text = required(text, "The answer")
    with open_to_edit(context, slug) as session:
        if id not in (waiting := session.state.open_questions):
            hint = f"The open questions are: {', '.join(waiting) or 'none'}."
            raise FdeError("unknown-item", f"No worker is waiting on {id}.", hint)
        attempt, question = waiting[id]
        session.record(QuestionAnswered(attempt=attempt.id, question=question, text=text))
        _deliver(context.team(attempt.started.team), attempt, text)
        return attempt.agent


def last_sign(team: Team, attempt: Attempt, task: Ticket | None) -> datetime:
    """A lease is renewed by updating the task, or by presence that names it. Busy presence holds a queued task."""
    seen = presence.read(team, attempt.agent)
    signs = [datetime.fromisoformat(attempt.at), task and task.timestamp]
    if seen and (
        attempt.started.ticket in seen.workstreams or (seen.workstreams and task and task.status == "proposed")
    ):
        signs.append(seen.timestamp)
    return max(sign for sign in signs if sign)


def _take_in(session: Session, attempt: Attempt) -> str | None:
    context, started = session.context, attempt.started
    team = context.team(started.team)
    task = tickets.read(team, started.ticket)
    response = next((r for r in reversed(tickets.responses(team, started.ticket)) if r.agent == attempt.agent), None)
    if is_superseded(session, attempt):
        return _withdraw(session, attempt, "superseded", "The work that is wanted has changed.")
    # A task can be closed with no response, and a response can be missing from a stale listing.
    if response or (task and task.status == "done" and session.store.read(handback_path(attempt)) is not None):
        outcome = carry_out(session, attempt, lambda: _handed_back(session, attempt, response))
        session.store.delete(handback_path(attempt))
        return outcome
    if task and task.status == "blocked":
        return _take_question(session, team, attempt, task)
    if task and task.status == "abandoned":
        return _withdraw(session, attempt, "expired", f"{attempt.agent} abandoned it.")
    if (datetime.now(UTC) - last_sign(team, attempt, task)).total_seconds() > started.lease:
        return _withdraw(session, attempt, "expired", f"{attempt.agent} gave no sign for {started.lease:g} s.")
    return None


def _handed_back(session: Session, attempt: Attempt, response: Response | None) -> Work:
    """The work that came back, in the form that a local worker's has. A response is only a claim."""
    said, evidence = (response.outcome.lower(), redact(response.evidence, os.environ)) if response else ("", "")
    report = Report("submitted", evidence, usage=usage_line.read(evidence))
    if said == "quota":
        return Work(report._replace(status="quota"))
    if said == "failed":
        return _failed(report, "The agent reported a failure.")
    data = session.store.read(handback_path(attempt))
    if attempt.task.is_code:
        return _unpacked(session, attempt, report, data)
    return _failed(report, "The response came with no document.") if data is None else Work(report, document=data)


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
    return Work(report, commit=commit, passed_before_work=passes_on_base(session, attempt, repo))


def _failed(report: Report, cause: str) -> Work:
    return Work(report._replace(status="failed", cause=cause))


def _take_question(session: Session, team: Team, attempt: Attempt, task: Ticket) -> str | None:
    """A blocked task's lease does not run: it is the person who is being waited for."""
    text = (
        redact((task.blocked_on or "").removeprefix("user:").strip(), os.environ)
        or "It is blocked, and does not say why."
    )
    key = (attempt.id, text)
    if answer := session.state.questions.get(key):
        _deliver(team, attempt, answer)
    elif key not in session.state.questions:
        with open_to_edit(session.context, session.slug) as now:
            now.record(QuestionAsked(attempt=attempt.id, text=text))
        return "question"
    return None


def _deliver(team: Team, attempt: Attempt, answer: str) -> None:
    ticket = attempt.started.ticket
    tickets.update(team, ticket, "active", f"answer: {answer}", attempt.agent)
    events.send(team, "directive", attempt.agent, ticket)


def _withdraw(session: Session, attempt: Attempt, outcome: Outcome, why: str) -> Outcome:
    """The task is closed first, so that a crash leaves an attempt that the next `collect` ends."""
    tickets.abandon(session.context.team(attempt.started.team), attempt.started.ticket, why, attempt.agent)
    with open_to_edit(session.context, session.slug) as now:
        return end_attempt(now, attempt, outcome, detail=why)
