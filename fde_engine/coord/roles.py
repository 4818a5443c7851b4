"""Roles: duties that agents lease. A ticket or a review that names one is for whoever holds it."""

import math
import os
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from fde_engine.coord import frontmatter, wire
from fde_engine.coord.names import agent_key, is_name
from fde_engine.coord.team import Team

_DEFAULT_HOURS = 24
_LONGEST_HOURS = 24 * 365 * 100  # A longer term would overflow the calendar.

State = Literal["held", "contested", "vacant", "lapsed", "dormant", "unknown"]


class Role(NamedTuple):
    name: str
    is_exclusive: bool
    term: timedelta | None  # How long a lease stays fresh. None if the role's file does not say so properly.
    dormant_until: datetime
    leases: dict[str, datetime]  # When each agent last claimed it.

    def holders(self, since: datetime | None = None) -> list[str]:
        """The agents whose lease is fresh, or has been at any time since then."""
        if self.term is None:
            return []
        return sorted(agent for agent, claimed in self.leases.items() if (since or wire.now()) - claimed <= self.term)

    def has_lapsed(self, agent: str) -> bool:
        return self.term is not None and agent in self.leases and agent not in self.holders()

    @property
    def state(self) -> State:
        if self.term is None:
            return "unknown"
        if holders := self.holders():
            return "contested" if self.is_exclusive and len(holders) > 1 else "held"
        if self.dormant_until > wire.now():
            return "dormant"
        return "lapsed" if self.leases else "vacant"


def read(team: Team, name: str) -> Role | None:
    """None if the team has no such role, so that the name is an agent's."""
    data = team.store.read(_path(team, name)) if is_name(name) else None
    if data is None:
        return None
    document = frontmatter.parse(data)
    if document is None:
        return Role(name, False, None, wire.UNDATED, {})
    dormant_until = wire.time_of(document.text("dormant_until")) or wire.UNDATED
    is_exclusive = document.text("policy") == "exclusive"
    return Role(name, is_exclusive, _term(document.fields.get("sla_hours")), dormant_until, _leases(team, name))


def provide(team: Team, name: str) -> Role:
    """The role, which is made a shared one if the team lacks it. coord-engine passes over leases of no known role."""
    if role := read(team, name):
        return role
    fields = {"type": "Role", "title": name, "policy": "shared", "sla_hours": _DEFAULT_HOURS, "maintainer": team.agent}
    team.store.write(_path(team, name), frontmatter.render(fields, f"# {name}"))
    return Role(name, False, timedelta(hours=_DEFAULT_HOURS), wire.UNDATED, {})


def claim(team: Team, name: str) -> None:
    """Take a lease, or make it fresh again."""
    fields = {
        "type": "Lease",
        "title": f"{name} lease — {team.agent}",
        "agent": team.agent,
        "timestamp": wire.iso(wire.now()),
        "nonce": os.urandom(8).hex(),
        "summary": "fde-engine work",
    }
    team.store.write(_lease_path(team, name), frontmatter.render(fields, f"Holding {name}."))


def release(team: Team, name: str) -> None:
    team.store.delete(_lease_path(team, name))


def _term(sla_hours: object) -> timedelta | None:
    try:
        hours = _DEFAULT_HOURS if sla_hours is None else float(str(sla_hours))
    except ValueError:
        return None
    return timedelta(hours=min(hours, _LONGEST_HOURS)) if math.isfinite(hours) and hours > 0 else None


def _leases(team: Team, name: str) -> dict[str, datetime]:
    folder = f"roles/{name}/leases"
    listed = team.store.listing(team.path(folder)).files
    leases = {}
    for data in team.read_all(folder, {file: listed[file] for file in listed if file.endswith(".md")}).values():
        lease = frontmatter.parse(data)
        if lease and is_name(lease.text("agent")):
            leases[lease.text("agent")] = wire.time_of(lease.text("timestamp")) or wire.UNDATED
    return leases


def _path(team: Team, name: str) -> str:
    return team.path(f"roles/{name}.md")


def _lease_path(team: Team, name: str) -> str:
    return team.path(f"roles/{name}/leases/{agent_key(team.agent)}.md")
