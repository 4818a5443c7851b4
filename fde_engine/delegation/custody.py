"""Who has a delegated attempt now, whose response counts, and how long they have left."""

from datetime import UTC, datetime
from typing import NamedTuple

from fde_engine.coord import presence, roles, tickets
from fde_engine.coord.roles import Role
from fde_engine.coord.team import Team
from fde_engine.coord.tickets import Response, Ticket
from fde_engine.engagement.state import Attempt


class Custody(NamedTuple):
    ticket: Ticket | None
    holder: str  # An agent, or a role whose ticket nobody has taken under their own name.
    role: Role | None  # The role that has the ticket, or through which the holder has it.

    @property
    def is_with_role(self) -> bool:
        return self.role is not None and self.role.name == self.holder

    @property
    def has_lapsed(self) -> bool:
        return self.role is not None and self.role.has_lapsed(self.holder)

    def agents(self, since: datetime | None = None) -> list[str]:
        """Those who may be at work on it."""
        return self.role.holders(since) if self.role and self.is_with_role else [self.holder]

    def author_of(self, response: Response) -> str | None:
        """Who is credited with a response. None if it comes from someone who does not have the ticket."""
        agents = self.agents(response.timestamp)
        if response.agent in agents:
            return response.agent
        if response.is_signed and response.agent != self.holder:
            return None
        return agents[0] if len(agents) == 1 else self.holder

    def seconds_left(self, team: Team, since: datetime, lease: float) -> float:
        """Until the ticket is taken from its holder. Each sign of life starts the lease afresh."""
        signs = [since]
        if self.ticket:
            signs.append(self.ticket.timestamp)
            for seen in filter(None, (presence.read(team, agent) for agent in self.agents())):
                is_queued_behind_other_work = seen.workstreams and self.ticket.status == "proposed"
                if self.ticket.slug in seen.workstreams or is_queued_behind_other_work:
                    signs.append(seen.timestamp)
        return lease - (datetime.now(UTC) - max(signs)).total_seconds()


def custody_of(team: Team, ticket_slug: str, addressee: str, last_holder: str = "") -> Custody:
    """The ticket says who has it, except while it is handed to a person."""
    ticket = tickets.read(team, ticket_slug)
    holder = (ticket.holder if ticket else "") or last_holder or addressee
    role = roles.read(team, holder)
    if role is None and holder != addressee:
        role = roles.read(team, addressee)
    return Custody(ticket, holder, role)


def custody_of_attempt(team: Team, attempt: Attempt) -> Custody:
    return custody_of(team, attempt.started.ticket, attempt.addressee, attempt.agent)


def lease_left(team: Team, attempt: Attempt, custody: Custody) -> float:
    return custody.seconds_left(team, datetime.fromisoformat(attempt.at), attempt.started.lease)
