"""When each agent last showed a sign of life."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from fde_engine.coord import frontmatter, wire
from fde_engine.coord.names import agent_key
from fde_engine.coord.team import Team


class Presence(NamedTuple):
    agent: str
    timestamp: datetime
    workstreams: list[str]
    summary: str

    def state(self, now: datetime) -> Literal["live", "idle", "stale"]:
        age = now - self.timestamp
        if age <= timedelta(hours=1):
            return "live"
        return "idle" if age <= timedelta(hours=24) else "stale"


def beat(team: Team, summary: str, workstreams: Sequence[str] = ()) -> None:
    fields = {
        "type": "Presence",
        "title": f"presence — {team.agent}",
        "agent": team.agent,
        "workstreams": list(workstreams),
        "summary": frontmatter.join_lines(summary),
        "timestamp": wire.iso(wire.now()),
        "engine": wire.WRITER,
    }
    team.store.write(_path(team, team.agent), frontmatter.render(fields, f"# Presence: {team.agent}"))


def read(team: Team, agent: str) -> Presence | None:
    """A file without a time is no sign of life."""
    document = frontmatter.parse(team.store.read(_path(team, agent)), "Presence")
    if not document or not (time := wire.time_of(document.text("timestamp"))):
        return None
    return Presence(agent, time, wire.strings(document.fields.get("workstreams")), document.text("summary"))


def _path(team: Team, agent: str) -> str:
    return team.path(f"presence/{agent_key(agent)}.md")
