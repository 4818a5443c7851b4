"""Asking another agent, or a role, for a verdict over the bus."""

from fde_engine.coord import reviews as bus
from fde_engine.coord import roles, tickets
from fde_engine.coord.roles import Role
from fde_engine.delegation.custody import Custody, custody_of
from fde_engine.delegation.roles import warn_of_trouble
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import ReviewRequested
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.progress import ReviewAsked
from fde_engine.remedies import Action
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules import reviews
from fde_engine.rules.tasks import task_named
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.store.layout import ticket_prefix


def request_review(context: Context, slug: str, typed: str, reviewer: str) -> ReviewRequested:
    """Asking again about the same version sends the directive again, and reopens a ticket that brought no verdict."""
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
        asked = ReviewRequested(subject=task.id, head=version, reviewer=reviewer, team=team.name)
        if reviewer.casefold() in authors(session, asked, None):
            message = f"{reviewer} holds the role that wrote {task}, so cannot review it."
            raise FdeError("not-independent", message, "Name another agent.")
        custody = custody_of_review(session, asked)
        role = custody.role
        _reopen_if_declined(session, asked, custody)
        description = f"Review {place}, at {version}. Name your model in the note, as 'Model: NAME'."
        if role:
            description += f" Any holder of {reviewer} who did not write it may, under their own name."
        # The directive goes first. A worker holds one that the journal does not know yet, but
        # nobody would send one that the journal took for sent.
        bus.request(team, review_slug(slug, task.id), place, version, reviewer, description)
        if asked not in reviews.requests(engagement, task):
            session.record(asked)
        context.progress.tell(ReviewAsked(task.id, reviewer, version))
        warn_of_no_reviewer(session, asked, role)
        return asked


def _reopen_if_declined(session: Session, asked: ReviewRequested, custody: Custody) -> None:
    """A verdict that only waits to be collected is not asked for twice."""
    ticket, role = custody.ticket, custody.role
    if ticket is None or ticket.status not in tickets.CLOSED or reviews.verdict(session.engagement, asked):
        return
    team, barred = session.context.team(asked.team), authors(session, asked, role)
    given = bus.verdicts(team, review_slug(session.slug, asked.subject), asked.head, role.name if role else "")
    if not any(verdict.reviewer in custody.agents() and verdict.reviewer.casefold() not in barred for verdict in given):
        tickets.reopen(team, ticket, asked.reviewer, "asked again")


def custody_of_review(session: Session, asked: ReviewRequested) -> Custody:
    team, place = session.context.team(asked.team), _where_to_find(session, Task.from_id(asked.subject))
    ticket = bus.ticket_slug(team, review_slug(session.slug, asked.subject), place, asked.head, asked.reviewer)
    return custody_of(team, ticket, asked.reviewer)


def authors(session: Session, asked: ReviewRequested, role: Role | None) -> set[str]:
    """The names, in lower case, that may stand for the author. A role's name can hide any of its holders."""
    author = reviews.author(session.engagement, Task.from_id(asked.subject)).agent
    authors_role = roles.read(session.context.team(asked.team), author)
    names = {name.casefold() for name in (author, *(authors_role.leases if authors_role else ()))}
    if role and any(holder.casefold() in names for holder in role.leases):
        names.add(role.name.casefold())
    return names


def warn_of_no_reviewer(session: Session, asked: ReviewRequested, role: Role | None) -> None:
    warn_of_trouble(session.context, role)
    holders = role.holders() if role else []
    if holders and {holder.casefold() for holder in holders} <= authors(session, asked, role):
        message = f"Only the author of {asked.subject} holds the role {asked.reviewer}."
        session.context.warn_once(f"{message} Its review waits for another holder.")


def _where_to_find(session: Session, task: Task) -> str:
    if not task.is_code:
        return f"{session.root}/{task.document.path}"
    checkout = COMMAND_LINE.reference(Action("checkout", session.slug))
    return f"{task} in {session.root}/plan.md; {checkout} gets the code"


def unanswered_requests(engagement: Engagement) -> list[ReviewRequested]:
    return [asked for asked in reviews.current_requests(engagement) if not reviews.verdict(engagement, asked)]


def review_slug(slug: str, subject: str) -> str:
    return ticket_prefix(slug) + subject.lower()
