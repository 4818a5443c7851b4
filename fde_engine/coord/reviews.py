"""Review requests and verdicts, each bound to a head: a commit, or a document's SHA-256."""

import hashlib
import re
from datetime import datetime
from typing import NamedTuple

from fde_engine.coord import events, frontmatter, tickets, wire
from fde_engine.coord.names import checked_name, slugify
from fde_engine.coord.team import Team
from fde_engine.errors import FdeError, UsageError

_APPROVING = ("approve", "approved", "lgtm")
_OBJECTING = ("changes", "request-changes", "reject", "rejected")


class Verdict(NamedTuple):
    reviewer: str
    approved: bool
    note: str
    model: str


class _Order(NamedTuple):
    """Sorts one reviewer's verdicts, so that the one that stands comes last.

    A store gives no file times. Wherever the order is unknown, the objection stands.
    """

    is_undated_objection: bool
    time: datetime  # From the file's name if it has one, which is to the second.
    exact_time: datetime
    withholds_approval: bool


class _Filed(NamedTuple):
    order: _Order
    is_decisive: bool  # Whether its word is one that approves or objects.
    verdict: Verdict


def request(team: Team, slug: str, of: str, head: str, reviewer: str, description: str) -> str:
    """Ask for a verdict on this head, and return the slug of the reviewer's ticket."""
    slug, head, of = slugify(slug), _checked(head), frontmatter.join_lines(of)
    _open_round(team, slug, of, head, checked_name(reviewer))
    heading = _heading(team, slug, of, head, reviewer)
    directive = tickets.write(team, *heading, reviewer, description, {"review": slug, "head": head})
    ticket = tickets.read(team, directive)
    if ticket is None or ticket.status not in tickets.CLOSED:
        events.send(team, "directive", reviewer, directive, priority="P1")
    return directive


def ticket_slug(team: Team, slug: str, of: str, head: str, reviewer: str) -> str:
    return tickets.directive_slug(*_heading(team, slugify(slug), frontmatter.join_lines(of), head, reviewer), reviewer)


def is_ticket_of(ticket: tickets.Ticket, reviewer: str) -> bool:
    """Whether a review's ticket was written for this reviewer, whoever has it now."""
    return f"--{reviewer}.md " in str(ticket.fields.get("description"))


def _heading(team: Team, slug: str, of: str, head: str, reviewer: str) -> tuple[str, str]:
    target = team.path(f"review/{slug}/verdicts/{head}--{reviewer}.md")
    return f"REVIEW REQUEST: {slug}", f"Verdict owed on {of}: file it at {target} after reviewing exact head {head}"


def verdicts(team: Team, slug: str, head: str, role: str = "") -> list[Verdict]:
    """Each reviewer's newest verdict on this head. If that neither approves nor objects, the reviewer has none.

    A verdict that is filed under the name of `role` is that of the holder whom it names inside.
    """
    folder, head = f"review/{slugify(slug)}/verdicts", _checked(head)
    # The file's name says who the reviewer is, and may say when.
    pattern = re.compile(rf"{head}--(?P<reviewer>.+?)(?:--(?P<time>\d{{4}}-[\d-]+T[\d:]+Z)-[0-9a-f]+)?\.md")
    listed = team.store.listing(team.path(folder)).files
    matches = {name: match for name in listed if (match := pattern.fullmatch(name))}
    found = []
    for name, data in team.read_all(folder, {name: listed[name] for name in matches}).items():
        document = frontmatter.parse(data)
        if document and document.text("head").lower() == head:
            reviewer = matches[name]["reviewer"]
            if reviewer == role:
                reviewer = document.text("reviewer") or role
            found.append(_filed(document, reviewer, wire.time_of(matches[name]["time"])))
    newest = {filed.verdict.reviewer: filed for filed in sorted(found)}
    return sorted(filed.verdict for filed in newest.values() if filed.is_decisive)


def _filed(document: frontmatter.Document, reviewer: str, time_in_name: datetime | None) -> _Filed:
    word = document.text("verdict").strip().lower()
    approves, objects = word in _APPROVING, word in _OBJECTING
    exact_time = wire.time_of(document.text("ts"))
    time = time_in_name or exact_time
    order = _Order(objects and time is None, time or wire.UNDATED, exact_time or wire.UNDATED, not approves)
    return _Filed(
        order, approves or objects, Verdict(reviewer, approves, document.body.strip(), document.text("model"))
    )


def give(team: Team, slug: str, head: str, approved: bool, note: str, model: str = "", role: str = "") -> None:
    """coord-engine's tally goes by the file's name, so a holder's verdict is filed under the role that was asked."""
    head, now = _checked(head), wire.now()
    word = "approve" if approved else "changes"
    digest = hashlib.sha1(f"{team.agent}|{word}|{note}".encode(errors="replace"), usedforsecurity=False).hexdigest()
    name = f"{head}--{role or team.agent}--{now:%Y-%m-%dT%H:%M:%SZ}-{digest[:8]}.md"
    fields = {"type": "Verdict", "reviewer": team.agent, "head": head, "verdict": word, "ts": wire.iso(now)}
    data = frontmatter.render({**fields, "model": model or None}, note)
    team.store.write(team.path(f"review/{slugify(slug)}/verdicts/{name}"), data)


def _open_round(team: Team, slug: str, of: str, head: str, reviewer: str) -> None:
    """A new head starts a new round of the review. For the same head, the reviewer joins the round that is open."""
    path = team.path(f"review/{slug}.md")
    data = team.store.read(path)
    old = frontmatter.Document({}, "") if data is None else frontmatter.parse(data)
    if old is None:
        raise FdeError("bad-review", f"{path} is not a review request: it has no frontmatter.", "Repair or delete it.")
    if old.text("head") == head:
        required = wire.strings(old.fields.get("required"))
        if reviewer not in required:
            team.store.write(path, frontmatter.render(old.fields | {"required": [*required, reviewer]}, old.body))
        return
    number = int(old.text("round")) + 1 if old.text("round").isdecimal() else 1
    fields = {"type": "Review", "schema": "review-request/v2", "requested_by": team.agent, "of": of}
    current = {"required": [reviewer], "ts": wire.iso(wire.now()), "head": head, "round": number}
    body = f"Review requested: {of}\nActive head: {head} (round {number})"
    team.store.write(path, frontmatter.render(old.fields | fields | current, body))


def _checked(head: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{40}|[0-9a-fA-F]{64}", head):
        raise UsageError(f"{head!r} is not a full hash.", "Give all 40 or 64 hex digits.")
    return head.lower()
