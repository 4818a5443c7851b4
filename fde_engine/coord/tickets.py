"""Tickets and the responses to them. The wire format calls a ticket a `Task`, and keeps it under `task/`."""

import hashlib
import re
from datetime import datetime
from typing import Any, NamedTuple

from fde_engine.coord import events, frontmatter, wire
from fde_engine.coord.frontmatter import Document
from fde_engine.coord.names import agent_key, checked_slug, is_name, is_slug, slugify
from fde_engine.coord.team import Team
from fde_engine.errors import FdeError

CLOSED = ("done", "abandoned")
_NEEDS_HUMAN = "needs:human"
_PERSON = "human"
# These four are coord-engine's words.
_ANSWER = "OPERATOR ANSWER: "
_UNLOCK = "answer from "
_UNSIGNED = "coord-reconcile:"  # With the host's name, it signs for an agent that gave no name.
_CLOSING_LINE = re.compile(r"^- (\S+): \w+ → done \(evidence: (?=.*\)\)$)(.*) \(respond by (.+)\)\)$", re.M)


class Response(NamedTuple):
    agent: str
    outcome: str
    evidence: str
    timestamp: datetime

    @property
    def is_signed(self) -> bool:
        return bool(self.agent) and not self.agent.startswith(_UNSIGNED)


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

    @property
    def answer(self) -> str:
        """What a person said through `coord-engine answer`, until the ticket is next given to an agent."""
        said = str(self.fields.get("next_action"))
        return said.removeprefix(_ANSWER) if said.startswith(_ANSWER) else ""

    @property
    def question(self) -> str:
        """What it is blocked on. `coord-engine answer` clears that, but leaves it in `unlock`."""
        unlock = str(self.fields.get("unlock"))
        asked = self.blocked_on or (unlock.removeprefix(_UNLOCK) if unlock.startswith(_UNLOCK) else "")
        return asked.removeprefix("user:").strip()

    @property
    def holder(self) -> str:
        """The agent or role that has it, or empty if it does not say.

        A question assigns it to a person, and `coord-engine answer` to its owner. Neither takes the work over.
        """
        is_with_a_person = self.assignee == _PERSON or _NEEDS_HUMAN in wire.strings(self.fields.get("tags"))
        is_lent = is_with_a_person or (self.answer and self.assignee == self.owner)
        name = str(self.fields.get("asked_by") or "") if is_lent else self.assignee
        return name if is_name(name) else ""

    @property
    def closing_response(self) -> Response | None:
        """The response that closed it, without its evidence. Its own file can be missing from a stale listing."""
        lines = _CLOSING_LINE.findall(self.body)
        if self.status != "done" or not lines:
            return None
        time, outcome, agent = lines[-1]
        return Response(agent, outcome, "", wire.time_of(time) or wire.UNDATED)


def directive_slug(title: str, description: str, assignee: str) -> str:
    message = "\0".join((title, description, "", assignee))
    return f"{slugify(title)}-{hashlib.sha256(message.encode(errors='replace')).hexdigest()[:8]}"


def write(team: Team, title: str, description: str, assignee: str, body: str, fields: dict[str, str]) -> str:
    """Write a ticket unless the same one is there already, and return its slug."""
    slug = directive_slug(title, description, assignee)
    own = {
        "type": "Task",
        "title": frontmatter.join_lines(title),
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
    """The ticket, even if coord-engine has moved it to its archive."""
    if ticket := _read(team, slug):
        return ticket
    months = sorted(team.store.listing(team.path("task/archive")).folders, reverse=True)
    archived = team.store.each(lambda month: _read(team, slug, f"task/archive/{month}"), months)
    return next(filter(None, archived), None)


def owed(team: Team, prefix: str = "") -> list[Ticket]:
    """The open tickets whose slugs start so. Other files, such as coord-engine's indexes, are left out."""
    listed = team.store.listing(team.path("task")).files
    files = {name: listed[name] for name in sorted(listed) if name.startswith(prefix) and name.endswith(".md")}
    found = []
    for name, data in team.read_all("task", files).items():
        slug, document = name.removesuffix(".md"), frontmatter.parse(data, "Task")
        if document and is_slug(slug):
            found.append(_ticket(slug, document))
    return [ticket for ticket in found if ticket.status not in CLOSED]


def update(team: Team, slug: str, status: str, evidence: str = "", assignee: str = "") -> None:
    if ticket := _read(team, slug):
        remark = f"evidence: {evidence}" if evidence else ""
        _move(team, ticket, status, remark, _given_to(ticket, assignee) if assignee else {})


def reopen(team: Team, ticket: Ticket, assignee: str, reason: str) -> None:
    """Offer a ticket afresh, even one that is closed."""
    _write_move(team, ticket, "proposed", f"reason: {reason}", _given_to(ticket, assignee))


def _given_to(ticket: Ticket, assignee: str) -> dict[str, Any]:
    answered = {"next_action": None, "unlock": None} if ticket.answer else {}
    return {"assignee": assignee, "asked_by": None, **answered}


def block(team: Team, slug: str, question: str) -> None:
    """Hand the ticket to a person, as `coord-engine task block --on-user` does."""
    if ticket := _read(team, slug):
        changes = {
            "assignee": _PERSON,
            "asked_by": team.agent,
            "blocked_on": f"user:{frontmatter.join_lines(question)}",
            "unlock": f"{_UNLOCK}{frontmatter.join_lines(question)}",
            "tags": [*_other_tags(ticket), _NEEDS_HUMAN],
        }
        _move(team, ticket, "blocked", "", changes)


def responses(team: Team, slug: str) -> list[Response]:
    def files_in(folder: str) -> dict[str, bytes | None]:
        return team.read_all(folder, team.store.listing(team.path(folder)).files)

    folders = [f"_coord/{place}/{checked_slug(slug)}" for place in ("archive/responses", "responses")]
    archived, live = team.store.each(files_in, folders)
    documents = [frontmatter.parse(data, "Response") for data in (archived | live).values()]
    found = [_response(document) for document in documents if document]
    return sorted(found, key=lambda response: (response.timestamp, response))


def respond(team: Team, slug: str, outcome: str, evidence: str) -> None:
    ticket, now = _read(team, slug), wire.now()
    outcome = frontmatter.join_lines(outcome).strip() or "responded"  # An empty one would stop `reconcile`.
    pointer = f"_coord/responses/{slug}/{wire.stamp(now)}-{agent_key(team.agent)}.md"
    fields = {"type": "Response", "agent": team.agent, "outcome": outcome, "timestamp": wire.iso(now)}
    team.store.write(team.path(pointer), frontmatter.render(fields, evidence or outcome))
    _move(team, ticket, "done", f"evidence: {outcome} (respond by {team.agent})", {})
    owner = ticket.owner if ticket else ""
    events.send(team, "response", owner or team.agent, slug, pointer, ends=team.agent)


def abandon(team: Team, slug: str, reason: str, assignee: str = "") -> None:
    """Repeating it sends the event again. Give `assignee` if a block has since handed the ticket to a person."""
    ticket = _read(team, slug)
    if ticket is None or ticket.status == "done":
        return
    _move(team, ticket, "abandoned", f"reason: {reason}", {})
    if holder := assignee or ticket.assignee:
        events.send(team, "response", holder, slug, f"task/{slug}.md", ends=holder)


def _move(team: Team, ticket: Ticket | None, status: str, remark: str, changes: dict[str, Any]) -> None:
    if ticket and ticket.status not in CLOSED:
        _write_move(team, ticket, status, remark, changes)


def _write_move(team: Team, ticket: Ticket, status: str, remark: str, changes: dict[str, Any]) -> None:
    """Give a ticket a new status, and add a line that says so to its body."""
    now = wire.iso(wire.now())
    fields = ticket.fields | {"status": status, "timestamp": now}
    if ticket.status == "blocked" and status != "blocked":
        fields |= {"blocked_on": None, "unlock": None, "tags": _other_tags(ticket)}
    line = f"- {now}: {ticket.status} → {status}"
    if remark:
        line += f" ({frontmatter.join_lines(remark)})"
    team.store.write(_path(team, ticket.slug), frontmatter.render(fields | changes, f"\n{ticket.body}\n\n{line}"))


def _read(team: Team, slug: str, folder: str = "task") -> Ticket | None:
    path = _path(team, slug, folder)
    if (data := team.store.read(path)) is None:
        return None
    if document := frontmatter.parse(data, "Task"):
        return _ticket(slug, document)
    raise FdeError("bad-task", f"{path} is not a ticket: it has no frontmatter with type Task.", "Repair or delete it.")


def _ticket(slug: str, document: Document) -> Ticket:
    return Ticket(
        slug=slug,
        title=document.text("title"),
        status=document.text("status") or "proposed",
        owner=document.text("owner"),
        assignee=document.text("assignee"),
        timestamp=_time(document),
        blocked_on=document.text("blocked_on"),
        fields=document.fields,
        body=document.body.strip("\n"),
    )


def _response(document: Document) -> Response:
    return Response(document.text("agent"), document.text("outcome"), document.body.strip(), _time(document))


def _time(document: Document) -> datetime:
    return wire.time_of(document.text("timestamp")) or wire.UNDATED


def _other_tags(ticket: Ticket) -> list[str]:
    return [tag for tag in wire.strings(ticket.fields.get("tags")) if tag != _NEEDS_HUMAN]


def _path(team: Team, slug: str, folder: str = "task") -> str:
    return team.path(f"{folder}/{checked_slug(slug)}.md")
