"""Continuity checkpoints: what an agent leaves for whoever takes a task up next."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple

from fde_engine.coord import wire
from fde_engine.coord.names import is_name, slugify
from fde_engine.coord.team import Team, channel_in
from fde_engine.errors import FdeError

_LISTS = ("decisions", "next_actions", "open_questions", "artifacts")


class Checkpoint(NamedTuple):
    agent: str
    task: str
    objective: str
    decisions: list[str]
    next_actions: list[str]
    open_questions: list[str]
    artifacts: list[str]
    created_at: datetime


def save(
    team: Team,
    task: str,
    objective: str,
    decisions: Sequence[str],
    next_actions: Sequence[str],
    open_questions: Sequence[str],
    artifacts: Sequence[str],
) -> Checkpoint:
    task, now = slugify(task), wire.now()
    saved = Checkpoint(
        team.agent, task, objective, list(decisions), list(next_actions), list(open_questions), list(artifacts), now
    )
    path, about = _path(team, team.agent, task), {"agent": team.agent, "task": task}
    identity = {"checkpoint_id": f"CHK-{wire.iso(now)}-{task}", "created_at": wire.iso(now)}
    unknown = {"context_used_percent": None, "transcript_path": None}
    content = {"schema": "coord.teams.continuity.v1", **saved._asdict(), **unknown, **identity}
    pointer = {"schema": "coord.continuity-latest.v1", **about, **identity, "path": path}
    calls: list[Callable[[], str | None]] = [
        partial(team.store.write, path, wire.encode(content)),
        partial(team.store.write, team.path(f"member/{team.agent}/continuity/LATEST.json"), wire.encode(pointer)),
        partial(_timeline, team),
    ]
    if channel := team.store.each(lambda call: call(), calls)[-1]:
        with suppress(FdeError):
            team.record(channel, {"v": 1, "kind": "checkpoint", **about, "objective": objective[:140], "path": path})
    return saved


def members(team: Team) -> list[str]:
    return sorted(filter(is_name, team.store.listing(team.path("member")).folders))


def newest(team: Team, task: str, members: Iterable[str]) -> Checkpoint | None:
    found = team.store.each(lambda agent: _read(team, agent, slugify(task)), sorted(set(filter(is_name, members))))
    return max(filter(None, found), key=lambda checkpoint: checkpoint.created_at, default=None)


def _read(team: Team, agent: str, task: str) -> Checkpoint | None:
    found = wire.decode(team.store.read(_path(team, agent, task)))
    if not (time := wire.time_of(found.get("created_at"))):
        return None
    decisions, actions, questions, artifacts = (wire.strings(found.get(key)) for key in _LISTS)
    objective = " ".join(wire.strings(found.get("objective")))
    return Checkpoint(agent, task, objective, decisions, actions, questions, artifacts, time)


def _timeline(team: Team) -> str | None:
    with suppress(FdeError):
        config = wire.decode(team.store.read(team.path("_coord/bus-v3/checkpoints.json")))
        if config.get("schema") == "coord.checkpoints-channel.v1":
            return channel_in(config)
    return None


def _path(team: Team, agent: str, task: str) -> str:
    return team.path(f"member/{agent}/continuity/{task}/latest.json")
