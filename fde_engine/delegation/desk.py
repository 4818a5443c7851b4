"""What an agent does with every ticket that it takes: claiming it, holding it and responding to it."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from fde_engine.coord import events, presence, tickets
from fde_engine.coord.tickets import Ticket
from fde_engine.delegation import usage_line
from fde_engine.errors import FdeError, Unreachable
from fde_engine.secret_patterns import redact
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.session import Session
from fde_engine.store.journal.eraser import Eraser, erased_text
from fde_engine.workers.protocol import Report, Worker
from fde_engine.workers.routing import by_headroom


class Handled(NamedTuple):
    ticket: str
    outcome: str  # The response's outcome; or "asked", "held" for later, or "ignored" for good.
    detail: str = ""


class Desk:
    """One agent's place on the bus, where it takes the tickets that are directed to it or to its roles."""

    def __init__(self, context: Context, workers: Sequence[Worker], roles: Sequence[str] = ()) -> None:
        self.context = context
        self.team = context.team()
        self.workers = workers
        self.roles = roles

    def is_mine(self, ticket: Ticket) -> bool:
        return ticket.status in ("proposed", "active") and ticket.assignee in (self.team.agent, *self.roles)

    def workers_by_headroom(self) -> list[Worker]:
        with_room, without = by_headroom(self.context, self.workers)
        return with_room + without

    def respond(self, ticket: str, report: Report, heard: int = 0) -> Handled:
        usage = usage_line.write(report.usage.model_copy(update={"model": self.model(report)}))
        usage = usage_line.with_heard(usage, heard)
        evidence = redact(f"{usage}\n{report.cause}\n{report.output[-2000:]}".strip(), os.environ)
        tickets.respond(self.team, ticket, report.status, evidence)
        return Handled(ticket, report.status, report.cause)

    def model(self, report: Report) -> str:
        return report.usage.model or self.context.settings.model

    def require_held(self, ticket: str) -> None:
        """Work on a ticket that has gone to another agent is dropped, or it could be taken for theirs."""
        now = tickets.read(self.team, ticket)
        if now and now.holder not in ("", self.team.agent):
            raise FdeError("taken", f"It has gone to {now.holder}.", "")

    @contextmanager
    def claim(self, ticket: str, lease: float) -> Iterator[None]:
        """Heartbeats are presence that names the ticket, so they stay out of the journal and the ticket itself."""
        over = threading.Event()

        def beat() -> None:
            while not over.wait(min(lease / 5, 300)):
                with suppress(Unreachable):
                    presence.beat(self.team, f"Working on {ticket}", [ticket])

        # Two holders of a role may reach for it at once. A lock's file stays behind, so it names no engagement.
        with self.context.store.lock(f"tickets.{self.team.name}"):
            now = tickets.read(self.team, ticket)
            if now is None or not self.is_mine(now):
                raise FdeError("taken", "Another agent has taken it.", "")
            tickets.update(self.team, ticket, "active", "claimed", self.team.agent)
        presence.beat(self.team, f"Working on {ticket}", [ticket])
        events.send(self.team, "claim", "all", ticket)
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            over.set()


def erasers_now(session: Session) -> list[Eraser]:
    """The work took a while, and the engagement may have been redacted or deleted meanwhile."""
    now = open_to_read(session.context, session.slug).journal
    if session.journal.operations[0] not in now.operations:
        raise FdeError("not-found", f"'{session.slug}' was deleted, and another engagement has its name.", "")
    return now.erasers


def erased_report(erasers: list[Eraser], report: Report) -> Report:
    return report._replace(cause=erased_text(erasers, report.cause), output=erased_text(erasers, report.output))
