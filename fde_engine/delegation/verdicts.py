"""Taking in the verdicts that were asked for, and keeping a review moving when none comes."""

import os
from datetime import datetime

from fde_engine.coord import events, tickets
from fde_engine.coord import reviews as bus
from fde_engine.coord.team import Team
from fde_engine.delegation import usage_line
from fde_engine.delegation.custody import Custody
from fde_engine.delegation.review import authors, custody_of_review, review_slug, warn_of_no_reviewer
from fde_engine.engagement.facts import Reviewed, ReviewRequested
from fde_engine.remedies import Action, Remedy
from fde_engine.rules import reviews
from fde_engine.secret_patterns import redact
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session


def collect_reviews(session: Session) -> list[Reviewed]:
    """Record the verdicts that are new, and return them."""
    news = []
    for asked in reviews.current_requests(session.engagement):
        review = _verdict_on_the_bus(session, asked)
        if review and review != reviews.verdict(session.engagement, asked):
            news.append(review)
    if news:
        with open_to_edit(session.context, session.slug) as recording:
            recording.record(*news)
    return news


def _verdict_on_the_bus(session: Session, asked: ReviewRequested) -> Reviewed | None:
    """Only that of someone who was asked, holds the role that was asked, or was given the ticket counts."""
    team, recorded = session.context.team(asked.team), reviews.verdict(session.engagement, asked)
    slug = review_slug(session.slug, asked.subject)
    if recorded and not recorded.asked:  # Only its reviewer can change it, which spares the other reads.
        own = [verdict for verdict in bus.verdicts(team, slug, asked.head) if verdict.reviewer == asked.reviewer]
        return _reviewed(asked, own[0], "") if own else None
    custody = custody_of_review(session, asked)
    role = custody.role
    entitled = {asked.reviewer, custody.holder, *(role.holders(_asked_at(session, asked)) if role else ())}
    if recorded:
        entitled.add(recorded.reviewer)
    barred = authors(session, asked, role)
    counted = []
    for verdict in bus.verdicts(team, slug, asked.head, role.name if role else ""):
        if verdict.reviewer.casefold() in barred:
            message = f"The verdict of {verdict.reviewer} on {asked.subject} does not count: it may be the author's."
            session.context.warn_once(message)
        elif verdict.reviewer in entitled:
            counted.append(verdict)
    if not counted:
        if not recorded:
            _chase(session, team, asked, custody)
        return None
    standing = min(counted, key=lambda verdict: verdict.approved)  # Among several holders, an objection stands.
    return _reviewed(asked, standing, asked.reviewer if role or standing.reviewer != asked.reviewer else "")


def _reviewed(asked: ReviewRequested, verdict: bus.Verdict, in_place_of: str) -> Reviewed:
    return Reviewed(
        subject=asked.subject,
        head=asked.head,
        reviewer=verdict.reviewer,
        asked=in_place_of,
        approved=verdict.approved,
        note=redact(verdict.note.strip(), os.environ),
        model=verdict.model or usage_line.read(verdict.note).model,
    )


def _chase(session: Session, team: Team, asked: ReviewRequested, custody: Custody) -> None:
    """A review that was declined is not asked for again unbidden, since the same reviewer might fail for ever."""
    context, ticket, role = session.context, custody.ticket, custody.role
    if ticket and ticket.status in tickets.CLOSED:
        outcome = ticket.closing_response.outcome if ticket.closing_response else ticket.status
        again = Remedy(
            "Ask again, or ask another agent.", Action("review", session.slug, asked.subject, asked.reviewer)
        )
        context.warn_once(f"{custody.holder} closed the review of {asked.subject} with no verdict ({outcome}).", again)
        return
    warn_of_no_reviewer(session, asked, role)
    if ticket is None or ticket.status == "blocked" or role is None or custody.is_with_role:
        return
    is_silent = custody.seconds_left(team, _asked_at(session, asked), context.settings.lease) < 0
    if is_silent or custody.has_lapsed or custody.holder.casefold() in authors(session, asked, role):
        tickets.reopen(team, ticket, role.name, f"taken back from {custody.holder}")
        events.send(team, "directive", role.name, ticket.slug, priority="P1")


def _asked_at(session: Session, asked: ReviewRequested) -> datetime:
    return datetime.fromisoformat(next(entry.at for entry in session.state.review_requests if entry.fact == asked))
