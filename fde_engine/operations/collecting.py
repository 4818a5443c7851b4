"""`collect`: taking in responses, blocks and verdicts. Files are read, because some of these send no event."""

import os
import re
from datetime import UTC, datetime
from typing import NamedTuple

from fde_engine.coord import events, presence, tasks
from fde_engine.coord.tasks import Response, Task
from fde_engine.coord.team import Team
from fde_engine.engagement import reviews
from fde_engine.engagement.events import AttemptStarted, Outcome, QuestionAnswered, QuestionAsked
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.steps import ready_tasks
from fde_engine.errors import FdeError
from fde_engine.guard import redact
from fde_engine.operations import attempting, authoring, building, delegating, integration, opening, proving, reviewing
from fde_engine.operations.context import Context, required
from fde_engine.operations.session import Session
from fde_engine.views import usage_line
from fde_engine.workers.protocol import Report
from fde_engine.workspace import bundles


class News(NamedTuple):
    task: str
    agent: str
    what: str  # An attempt's outcome, "question", "approved" or "changes".


def is_awaited(engagement: Engagement) -> bool:
    delegated = any(attempt.started.ticket for attempt in engagement.state.open_attempts)
    return delegated or any(not reviews.verdict(engagement, asked) for asked in reviews.current_requests(engagement))


def collect(session: Session) -> list[News]:
    context, slug = session.context, session.slug
    delegated = [attempt for attempt in session.state.open_attempts if attempt.started.ticket]
    if any(attempt.started.ticket not in session.state.sent for attempt in delegated):
        with opening.edit(context, slug) as session:
            delegating.mend(session)
    news = [News(a.started.task, a.agent, what) for a in delegated if (what := _take_in(session, a))]
    for review in reviewing.collect(session):
        news.append(News(review.subject, review.reviewer, "approved" if review.approved else "changes"))
    return news


def send_back(context: Context, slug: str) -> None:
    """Give requested changes to their author, where that is an agent on the bus."""
    with opening.edit(context, slug) as session:
        agents = {attempt.agent for attempt in session.state.attempts.values() if attempt.started.ticket}
        for task in ready_tasks(session.engagement):
            author = reviews.author(session.engagement, task).agent
            if author in agents and reviews.objections(session.engagement, task):
                delegating.hand_out(session, task, author)


def answer_question(context: Context, slug: str, id: str, text: str) -> str:
    """Returns the agent that was told."""
    context.require_person("answer")
    text = required(text, "The answer")
    with opening.edit(context, slug) as session:
        if id not in (waiting := session.state.open_questions):
            hint = f"The open questions are: {', '.join(waiting) or 'none'}."
            raise FdeError("unknown-item", f"No worker is waiting on {id}.", hint)
        attempt, question = waiting[id]
        session.record(QuestionAnswered(attempt=attempt.started.attempt, question=question, text=text))
        _deliver(context.team(attempt.started.team), attempt, text)
        return attempt.agent


def last_sign(team: Team, attempt: Attempt, task: Task | None) -> datetime:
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
    task = tasks.read(team, started.ticket)
    response = next((r for r in reversed(tasks.responses(team, started.ticket)) if r.agent == attempt.agent), None)
    if attempting.is_superseded(session, started):
        return _withdraw(session, started, "superseded", "The work that is wanted has changed.")
    # A task can be closed with no response, and a response can be missing from a stale listing.
    if response or (task and task.status == "done" and session.store.read(delegating.handback(started)) is not None):
        outcome = _judge(session, started, response)
        session.store.delete(delegating.handback(started))
        return outcome
    if task and task.status == "blocked":
        return _take_question(session, team, attempt, task)
    if task and task.status == "abandoned":
        return _withdraw(session, started, "expired", f"{attempt.agent} abandoned it.")
    if (datetime.now(UTC) - last_sign(team, attempt, task)).total_seconds() > started.lease:
        return _withdraw(session, started, "expired", f"{attempt.agent} gave no sign for {started.lease:g} s.")
    return None


def _judge(session: Session, attempt: AttemptStarted, response: Response | None) -> Outcome:
    """A response is a claim. What was handed back goes through the same judging as a local worker's."""
    context, slug = session.context, session.slug
    said, evidence = (response.outcome.lower(), redact(response.evidence, os.environ)) if response else ("", "")
    report = Report("submitted", evidence, usage=usage_line.read(evidence))
    work = session.store.read(delegating.handback(attempt))
    if said == "quota":
        report = report._replace(status="quota")
    elif said == "failed" or (work is None and not attempt.base):
        cause = "The agent reported a failure." if said == "failed" else "The response came with no document."
        report = report._replace(status="failed", cause=cause)
    if not attempt.base:
        return authoring.submit(context, slug, attempt, report, work or b"")

    proving.require_trust(session.engagement)
    with opening.edit(context, slug) as session:
        repo = integration.ensure_repo(session)
        integration.catch_up(session, repo)
    commit = attempt.base
    if work is not None and report.status == "submitted":
        try:
            commit = bundles.unpack(repo, work)
        except FdeError as error:
            report = report._replace(status="failed", cause=f"The bundle cannot be used. {error.message}")
        if not (re.fullmatch("[0-9a-f]+", commit) and repo.contains(commit, attempt.base)):
            report = report._replace(status="failed", cause=f"The bundle does not build on commit {attempt.base}.")
    early = report.status == "submitted" and building.passed_before_work(session, repo, attempt)
    return building.submit(context, slug, attempt, building.Code(report, commit, early), repo)


def _take_question(session: Session, team: Team, attempt: Attempt, task: Task) -> str | None:
    """A blocked task's lease does not run: it is the person who is being waited for."""
    text = (
        redact((task.blocked_on or "").removeprefix("user:").strip(), os.environ)
        or "It is blocked, and does not say why."
    )
    key = (attempt.started.attempt, text)
    if answer := session.state.questions.get(key):
        _deliver(team, attempt, answer)
    elif key not in session.state.questions:
        with opening.edit(session.context, session.slug) as now:
            now.record(QuestionAsked(attempt=attempt.started.attempt, text=text))
        return "question"
    return None


def _deliver(team: Team, attempt: Attempt, answer: str) -> None:
    ticket = attempt.started.ticket
    tasks.update(team, ticket, "active", f"answer: {answer}", attempt.agent)
    events.send(team, "directive", attempt.agent, ticket)


def _withdraw(session: Session, attempt: AttemptStarted, outcome: Outcome, why: str) -> Outcome:
    """The task is closed first, so that a crash leaves an attempt that the next `collect` ends."""
    tasks.abandon(session.context.team(attempt.team), attempt.ticket, why, attempt.worker.removeprefix("bus:"))
    with opening.edit(session.context, session.slug) as now:
        return attempting.end(now, attempt, outcome, detail=why)
