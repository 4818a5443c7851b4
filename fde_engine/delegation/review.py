"""`review`: asking another agent for a verdict, and taking it in."""

import os

from fde_engine.coord import reviews as bus
from fde_engine.delegation import usage_line
from fde_engine.engagement.facts import Reviewed, ReviewPolicySet, ReviewRequested
from fde_engine.errors import FdeError
from fde_engine.progress import ReviewAsked
from fde_engine.remedies import Action
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules import reviews
from fde_engine.rules.tasks import task_named
from fde_engine.secrets_guard import redact
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.store.layout import ticket_prefix


def set_review_policy(context: Context, slug: str, policy: ReviewPolicySet) -> None:
    context.require_person("change what the gates require")
    with open_to_edit(context, slug) as session:
        session.record(*([policy] if policy != session.state.review_policy else []))


def request_review(context: Context, slug: str, typed: str, reviewer: str) -> ReviewRequested:
    """Asking again about the same head sends the directive again, and changes nothing else."""
    with open_to_edit(context, slug, push=True) as session:
        engagement = session.engagement
        task = task_named(engagement, typed)
        subject = task.id
        head = reviews.version(engagement, task)
        if head is None:
            hint = "A review is of a document that is written, or of a milestone that has passed."
            raise FdeError("not-ready", f"There is nothing of {subject} to review yet.", hint)
        if reviewer.casefold() == reviews.author(engagement, task).agent.casefold():
            raise FdeError(
                "not-independent", f"{reviewer} wrote {subject}, so cannot review it.", "Name another agent."
            )
        team = context.team()
        team.set_up()
        asked = ReviewRequested(subject=subject, head=head, reviewer=reviewer, team=team.name)
        if not task.is_code:
            of = f"{session.root}/{task.document.path}"
        else:
            of = (
                f"{subject} in {session.root}/plan.md; {COMMAND_LINE.reference(Action('checkout', slug))} gets the code"
            )
        description = f"Review {of}, at {head}. Name your model in the note, as 'Model: NAME'."
        # The directive goes first. A worker holds one that the journal does not know yet, but
        # nobody would send one that the journal took for sent.
        bus.request(team, review_slug(slug, subject), of, head, reviewer, description)
        session.record(*([asked] if asked not in reviews.requests(engagement, task) else []))
        context.progress.tell(ReviewAsked(subject, reviewer, head))
        return asked


def collect_reviews(session: Session) -> list[Reviewed]:
    """Only the verdict of someone who was asked counts."""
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
        with open_to_edit(session.context, session.slug) as now:
            now.record(*news)
    return news


def review_slug(slug: str, subject: str) -> str:
    return ticket_prefix(slug) + subject.lower()
