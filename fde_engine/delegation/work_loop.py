"""`work`: the other end of the bus. It finds the tickets that a journal knows, and has each one done."""

import re
import time
from datetime import UTC, datetime, timedelta

from fde_engine.attempts.ending import is_superseded
from fde_engine.coord import events, tickets
from fde_engine.coord import reviews as bus
from fde_engine.coord.tickets import Ticket
from fde_engine.delegation.desk import Desk, Handled
from fde_engine.delegation.do_attempt import do_attempt
from fde_engine.delegation.do_review import do_review
from fde_engine.delegation.review import authors, review_slug
from fde_engine.delegation.roles import holding
from fde_engine.errors import FdeError, Unreachable
from fde_engine.progress import DirectiveHandled
from fde_engine.rules import reviews
from fde_engine.session.open import open_to_read

PATIENCE = timedelta(minutes=15)  # How long a ticket is held for a journal that lags behind its directive.
# A ticket that meets one of these is tried again.
_TEMPORARY_ERRORS = ("untrusted", "incomplete", "git", "missing", "missing-variable")


class WorkLoop:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.context = desk.context
        self.team = desk.team
        self._ignored: dict[str, datetime] = {}  # By ticket, its time then. It is looked at again once it changes.
        self._reported: set[Handled] = set()

    def run(self, once: bool) -> list[Handled]:
        """With `once` the roles stay held, until the next scheduled wake or the end of their leases."""
        with (
            self.context.store.lock(f"work.{self.team.name}.{self.team.agent}".replace("/", "-"), wait=False),
            holding(self.context, self.team, self.desk.roles, release=not once),
        ):
            if once:
                return self._round()
            while True:
                try:
                    self._round()
                except Unreachable as error:
                    self.context.warn(f"{error.message} Trying again.")
                time.sleep(self.context.poll_seconds)

    def _round(self) -> list[Handled]:
        """The cursor moves only after the responses are saved, so a crash repeats a task and never drops one."""
        inbox = events.receive(self.team)
        directed = [note.slug for note in inbox.notes if note.kind == "directive"]
        owed = self._owed_by_roles()
        handled = [self._handle(slug) for slug in dict.fromkeys([*directed, *owed])]
        for item in handled:
            if item.outcome == "ignored" and item.ticket in owed:
                self._ignored[item.ticket] = owed[item.ticket]
            if item not in self._reported:
                self._reported.add(item)
                self.context.progress.tell(DirectiveHandled(*item))
        held = {item.ticket for item in handled if item.outcome == "held"}
        inbox.advance(note for note in inbox.notes if note.slug not in held)
        return handled

    def _owed_by_roles(self) -> dict[str, datetime]:
        """The tickets themselves are read, since a role's work may be older than its holder's cursor."""
        if not self.desk.roles:
            return {}
        owed = sorted(tickets.owed(self.team), key=lambda ticket: ticket.timestamp)
        mine = [ticket for ticket in owed if self.desk.is_mine(ticket) and _engagement_named_in(ticket)]
        return {ticket.slug: ticket.timestamp for ticket in mine if self._ignored.get(ticket.slug) != ticket.timestamp}

    def _handle(self, ticket_slug: str) -> Handled:
        try:
            ticket = tickets.read(self.team, ticket_slug)
            if ticket is None or not self.desk.is_mine(ticket):
                return Handled(ticket_slug, "ignored", "It is no open task of this agent's.")
            if ticket.answer:
                return Handled(ticket_slug, "held", "The answer to its question has not been collected.")
            return self._do(ticket)
        except Unreachable:
            raise
        except FdeError as error:
            if error.code == "worker-missing":
                raise
            outcome = "held" if error.code in _TEMPORARY_ERRORS else "ignored"
            return Handled(ticket_slug, outcome, self.context.wording.error(error))

    def _do(self, ticket: Ticket) -> Handled:
        """The ticket only says where to look. What is done comes from the journal."""
        slug = _engagement_named_in(ticket)
        if not slug:
            return Handled(ticket.slug, "ignored", "It is not fde-engine's.")
        session = open_to_read(self.context, slug)
        if session.offline or session.engagement.local.faults:
            return Handled(ticket.slug, "held", f"The journal of {slug} cannot be read whole.")
        for attempt in session.state.attempts.values():
            if attempt.started.ticket == ticket.slug:
                if is_superseded(session, attempt):
                    return Handled(ticket.slug, "ignored", "That attempt is over.")
                return do_attempt(self.desk, session, attempt)
        wanted_review = (ticket.fields.get("review"), ticket.fields.get("head"))
        for request in reviews.current_requests(session.engagement):
            is_wanted = (review_slug(slug, request.subject), request.head) == wanted_review
            if is_wanted and bus.is_ticket_of(ticket, request.reviewer):
                if self.team.agent.casefold() in authors(session, request, None):
                    return Handled(ticket.slug, "ignored", f"This agent wrote {request.subject}, so cannot review it.")
                if ticket.assignee in self.desk.roles and reviews.verdict(session.engagement, request):
                    return Handled(ticket.slug, "ignored", "Another holder has given a verdict.")
                return do_review(self.desk, session, request, ticket.slug)
        is_recent = datetime.now(UTC) - ticket.timestamp < PATIENCE
        return Handled(ticket.slug, "held" if is_recent else "ignored", f"The journal of {slug} does not know it.")


def _engagement_named_in(ticket: Ticket) -> str:
    if slug := ticket.fields.get("fde_engagement"):
        return str(slug)
    named = re.search(r"fde/engagements/([a-z0-9-]+)/", ticket.body)
    return named[1] if named else ""
