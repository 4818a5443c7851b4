"""Continuity checkpoints: what an agent leaves for whoever takes its work up next.

The wire format calls that work a `task`. Here it is a whole engagement, and not one of the engagement's tasks.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple

from fde_engine.coord import wire
from fde_engine.coord.names import is_name, slugify
from fde_engine.coord.team import Team, channel_in
from fde_engine.errors import FdeError


class Checkpoint(NamedTuple):
    agent: str
    task: str  # The subject, under its name in the wire format.
    objective: str
    decisions: list[str]
    next_actions: list[str]
    open_questions: list[str]
    artifacts: list[str]
    created_at: datetime


def save(
    team: Team,
    subject: str,
    objective: str,
    decisions: Sequence[str],
    next_actions: Sequence[str],
    open_questions: Sequence[str],
    artifacts: Sequence[str],
) -> Checkpoint:
    """Write this agent's checkpoint and the pointer to it, and announce it if the team keeps a timeline."""
    subject, now = slugify(subject), wire.now()
    saved = Checkpoint(
        team.agent, subject, objective, list(decisions), list(next_actions), list(open_questions), list(artifacts), now
    )
    path = _path(team, team.agent, subject)
    about = {"agent": team.agent, "task": subject}
    identity = {"checkpoint_id": f"CHK-{wire.iso(now)}-{subject}", "created_at": wire.iso(now)}
    unknown = {"context_used_percent": None, "transcript_path": None}
    content = {"schema": "coord.teams.continuity.v1", **saved._asdict(), **unknown, **identity}
    pointer = {"schema": "coord.continuity-latest.v1", **about, **identity, "path": path}
    calls: list[Callable[[], str | None]] = [
        partial(team.store.write, path, wire.encode(content)),
        partial(team.store.write, team.path(f"member/{team.agent}/continuity/LATEST.json"), wire.encode(pointer)),
        partial(_timeline_channel, team),
    ]
    _, _, channel = team.store.each(lambda call: call(), calls)
    if channel:
        with suppress(FdeError):
            team.record(channel, {"v": 1, "kind": "checkpoint", **about, "objective": objective[:140], "path": path})
    return saved


def members(team: Team) -> list[str]:
    return sorted(filter(is_name, team.store.listing(team.path("member")).folders))


def newest(team: Team, subject: str, members: Iterable[str]) -> Checkpoint | None:
    agents = sorted(set(filter(is_name, members)))
    found = team.store.each(lambda agent: _read(team, agent, slugify(subject)), agents)
    return max(filter(None, found), key=lambda checkpoint: checkpoint.created_at, default=None)


def _read(team: Team, agent: str, subject: str) -> Checkpoint | None:
    found = wire.decode(team.store.read(_path(team, agent, subject)))
    created_at = wire.time_of(found.get("created_at"))
    if created_at is None:
        return None
    return Checkpoint(
        agent=agent,
        task=subject,
        objective=" ".join(wire.strings(found.get("objective"))),
        decisions=wire.strings(found.get("decisions")),
        next_actions=wire.strings(found.get("next_actions")),
        open_questions=wire.strings(found.get("open_questions")),
        artifacts=wire.strings(found.get("artifacts")),
        created_at=created_at,
    )


def _timeline_channel(team: Team) -> str | None:
    with suppress(FdeError):
        config = wire.decode(team.store.read(team.path("_coord/bus-v3/checkpoints.json")))
        if config.get("schema") == "coord.checkpoints-channel.v1":
            return channel_in(config)
    return None


def _path(team: Team, agent: str, subject: str) -> str:
    return team.path(f"member/{agent}/continuity/{subject}/latest.json")
