"""Task files and the responses to them."""

import hashlib
import re
from datetime import datetime
from typing import Any, NamedTuple

from fde_engine.coord import events, frontmatter, wire
from fde_engine.coord.frontmatter import Document
from fde_engine.coord.names import agent_key, checked_slug, is_slug, slugify
from fde_engine.coord.team import Team
from fde_engine.errors import FdeError

CLOSED = ("done", "abandoned")
_NEEDS_HUMAN = "needs:human"


class Ticket(NamedTuple):
    slug: str
    title: str
    status: str
    owner: str
    assignee: str
    timestamp: datetime
    blocked_on: str
    fields: dict[str, Any]  # The whole frontmatter.
    body: str


class Response(NamedTuple):
    agent: str
    outcome: str
    evidence: str
    timestamp: datetime


def directive_slug(title: str, description: str, assignee: str) -> str:
    message = "\0".join((title, description, "", assignee))
    return f"{slugify(title)}-{hashlib.sha256(message.encode(errors='replace')).hexdigest()[:8]}"


def write(team: Team, title: str, description: str, assignee: str, body: str, fields: dict[str, str]) -> str:
    slug = directive_slug(title, description, assignee)
    own = {
        "type": "Task",
        "title": frontmatter.one_line(title),
        "description": description,
        "timestamp": wire.iso(wire.now()),
        "tags": ["kind:directive"],
        "id": slug,
        "status": "proposed",
        "priority": "P2",
        "owner": team.agent,
        "assignee": assignee,
    }
    if wrong := [key for key in fields if key in own or not re.fullmatch(r"\w[\w.-]*", key)]:
        raise ValueError(f"Not extra frontmatter keys: {wrong}")
    if team.store.read(_path(team, slug)) is None:
        heading = "" if body.startswith("# ") else f"# {own['title']}\n\n"
        team.store.write(_path(team, slug), frontmatter.render({**own, **fields}, f"\n{heading}{body}"))
    return slug


def read(team: Team, slug: str) -> Ticket | None:
    if task := _read(team, slug):
        return task
    months = sorted(team.store.listing(team.path("task/archive")).folders, reverse=True)
    return next(filter(None, team.store.each(lambda month: _read(team, slug, f"task/archive/{month}"), months)), None)


def owed(team: Team, prefix: str = "") -> list[Ticket]:
    """Files that are not tasks, such as coord-engine's indexes, are left out."""
    listed = team.store.listing(team.path("task")).files
    files = {name: listed[name] for name in sorted(listed) if name.startswith(prefix) and name.endswith(".md")}
    documents = {name[:-3]: frontmatter.parse(data, "Task") for name, data in team.read_all("task", files).items()}
    found = [_task(slug, document) for slug, document in documents.items() if document and is_slug(slug)]
    return [task for task in found if task.status not in CLOSED]


def update(team: Team, slug: str, status: str, evidence: str = "", assignee: str = "") -> None:
    changes = {"assignee": assignee} if assignee else {}
    _move(team, _read(team, slug), status, evidence and f"evidence: {evidence}", changes)


def responses(team: Team, slug: str) -> list[Response]:
    def files_in(folder: str) -> dict[str, bytes | None]:
        return team.read_all(folder, team.store.listing(team.path(folder)).files)

    folders = [f"_coord/{place}/{checked_slug(slug)}" for place in ("archive/responses", "responses")]
    archived, live = team.store.each(files_in, folders)
    documents = filter(None, (frontmatter.parse(data, "Response") for data in (archived | live).values()))
    found = [Response(d.text("agent"), d.text("outcome"), d.body.strip(), _time(d)) for d in documents]
    return sorted(found, key=lambda response: (response.timestamp, response))


def respond(team: Team, slug: str, outcome: str, evidence: str) -> None:
    task, now = _read(team, slug), wire.now()
    outcome = frontmatter.one_line(outcome).strip() or "responded"  # An empty one would stop `reconcile`.
    pointer = f"_coord/responses/{slug}/{wire.stamp(now)}-{agent_key(team.agent)}.md"
    fields = {"type": "Response", "agent": team.agent, "outcome": outcome, "timestamp": wire.iso(now)}
    team.store.write(team.path(pointer), frontmatter.render(fields, evidence or outcome))
    _move(team, task, "done", f"evidence: {outcome} (respond by {team.agent})", {})
    events.send(team, "response", (task and task.owner) or team.agent, slug, pointer, ends=team.agent)


def abandon(team: Team, slug: str, reason: str, assignee: str = "") -> None:
    """Repeating it sends the event again. Give `assignee` where a block has since handed the task to a person."""
    if (task := _read(team, slug)) and task.status != "done":
        _move(team, task, "abandoned", f"reason: {reason}", {})
        if holder := assignee or task.assignee:
            events.send(team, "response", holder, slug, f"task/{slug}.md", ends=holder)


def _move(team: Team, task: Ticket | None, status: str, remark: str, changes: dict[str, Any]) -> None:
    if task is None or task.status in CLOSED:
        return
    now = wire.iso(wire.now())
    fields = task.fields | {"status": status, "timestamp": now}
    if task.status == "blocked" != status:
        fields |= {"blocked_on": None, "unlock": None, "tags": _other_tags(task)}
    line = f"- {now}: {task.status} → {status}" + (f" ({frontmatter.one_line(remark)})" if remark else "")
    team.store.write(_path(team, task.slug), frontmatter.render(fields | changes, f"\n{task.body}\n\n{line}"))


def _read(team: Team, slug: str, folder: str = "task") -> Ticket | None:
    path = _path(team, slug, folder)
    if (data := team.store.read(path)) is None:
        return None
    if document := frontmatter.parse(data, "Task"):
        return _task(slug, document)
    raise FdeError("bad-task", f"{path} is not a task: it has no frontmatter with type Task.", "Repair or delete it.")


def _task(slug: str, document: Document) -> Ticket:
    title, status, owner, assignee, blocked = map(document.text, ("title", "status", "owner", "assignee", "blocked_on"))
    body = document.body.strip("\n")
    return Ticket(slug, title, status or "proposed", owner, assignee, _time(document), blocked, document.fields, body)


def _time(document: Document) -> datetime:
    return wire.time_of(document.text("timestamp")) or wire.UNDATED


def _other_tags(task: Ticket) -> list[str]:
    return [tag for tag in wire.strings(task.fields.get("tags")) if tag != _NEEDS_HUMAN]


def _path(team: Team, slug: str, folder: str = "task") -> str:
    return team.path(f"{folder}/{checked_slug(slug)}.md")
