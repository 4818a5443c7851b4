"""Asking another agent for a verdict over the bus, and taking it in."""

import os

from fde_engine.coord import reviews as bus
from fde_engine.delegation import usage_line
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Reviewed, ReviewRequested
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.progress import ReviewAsked
from fde_engine.remedies import Action
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules import reviews
from fde_engine.rules.tasks import task_named
from fde_engine.secret_patterns import redact
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.store.layout import ticket_prefix


def request_review(context: Context, slug: str, typed: str, reviewer: str) -> ReviewRequested:
    """Asking again about the same version sends the directive again, and changes nothing else."""
    with open_to_edit(context, slug, push=True) as session:
        engagement = session.engagement
        task = task_named(engagement, typed)
        version = reviews.version(engagement, task)
        if version is None:
            hint = "A review is of a document that is written, or of a milestone that has passed."
            raise FdeError("not-ready", f"There is nothing of {task} to review yet.", hint)
        if reviewer.casefold() == reviews.author(engagement, task).agent.casefold():
            raise FdeError("not-independent", f"{reviewer} wrote {task}, so cannot review it.", "Name another agent.")
        team = context.team()
        team.set_up()
        place = _where_to_find(session, task)
        description = f"Review {place}, at {version}. Name your model in the note, as 'Model: NAME'."
        # The directive goes first. A worker holds one that the journal does not know yet, but
        # nobody would send one that the journal took for sent.
        bus.request(team, review_slug(slug, task.id), place, version, reviewer, description)
        asked = ReviewRequested(subject=task.id, head=version, reviewer=reviewer, team=team.name)
        if asked not in reviews.requests(engagement, task):
            session.record(asked)
        context.progress.tell(ReviewAsked(task.id, reviewer, version))
        return asked


def _where_to_find(session: Session, task: Task) -> str:
    if not task.is_code:
        return f"{session.root}/{task.document.path}"
    checkout = COMMAND_LINE.reference(Action("checkout", session.slug))
    return f"{task} in {session.root}/plan.md; {checkout} gets the code"


def unanswered_requests(engagement: Engagement) -> list[ReviewRequested]:
    return [asked for asked in reviews.current_requests(engagement) if not reviews.verdict(engagement, asked)]


def collect_reviews(session: Session) -> list[Reviewed]:
    """Record the verdicts that are new, and return them. Only that of someone who was asked counts."""
    engagement, news = session.engagement, []
    for asked in reviews.current_requests(engagement):
        team = session.context.team(asked.team)
        for verdict in bus.verdicts(team, review_slug(session.slug, asked.subject), asked.head):
            review = Reviewed(
                subject=asked.subject,
                head=asked.head,
                reviewer=verdict.reviewer,
                approved=verdict.approved,
                note=redact(verdict.note.strip(), os.environ),
                model=verdict.model or usage_line.read(verdict.note).model,
            )
            if verdict.reviewer == asked.reviewer and review != reviews.verdict(engagement, asked):
                news.append(review)
    if news:
        with open_to_edit(session.context, session.slug) as recording:
            recording.record(*news)
    return news


def review_slug(slug: str, subject: str) -> str:
    return ticket_prefix(slug) + subject.lower()
