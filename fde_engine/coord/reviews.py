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


def request(team: Team, slug: str, of: str, head: str, reviewer: str, description: str) -> str:
    slug, head, of = slugify(slug), _checked(head), frontmatter.one_line(of)
    _open_round(team, slug, of, head, checked_name(reviewer))
    target = team.path(f"review/{slug}/verdicts/{head}--{reviewer}.md")
    summary = f"Verdict owed on {of}: file it at {target} after reviewing exact head {head}"
    directive = tickets.write(
        team, f"REVIEW REQUEST: {slug}", summary, reviewer, description, {"review": slug, "head": head}
    )
    if (task := tickets.read(team, directive)) is None or task.status not in tickets.CLOSED:
        events.send(team, "directive", reviewer, directive, priority="P1")
    return directive


def verdicts(team: Team, slug: str, head: str) -> list[Verdict]:
    """The file's name says who the reviewer is. A newest one that neither approves nor objects leaves none."""
    folder, head = f"review/{slugify(slug)}/verdicts", _checked(head)
    pattern = re.compile(rf"{head}--(.+?)(?:--(\d{{4}}-[\d-]+T[\d:]+Z)-[0-9a-f]+)?\.md")
    listed = team.store.listing(team.path(folder)).files
    names = {name: match for name in listed if (match := pattern.fullmatch(name))}
    ranked: list[tuple[tuple[bool, datetime, datetime, bool], bool, Verdict]] = []
    for name, data in team.read_all(folder, {name: listed[name] for name in names}).items():
        document = frontmatter.parse(data)
        if not document or document.text("head").lower() != head:
            continue
        word, exact = document.text("verdict").strip().lower(), wire.time_of(document.text("ts"))
        time = wire.time_of(names[name][2]) or exact
        # A store gives no file times. Where the order is unknown, the objection stands.
        rank = (word in _OBJECTING and not time, time or wire.UNDATED, exact or wire.UNDATED, word not in _APPROVING)
        verdict = Verdict(names[name][1], word in _APPROVING, document.body.strip(), document.text("model"))
        ranked.append((rank, word in _APPROVING + _OBJECTING, verdict))
    newest = {verdict.reviewer: (counts, verdict) for _, counts, verdict in sorted(ranked)}
    return sorted(verdict for counts, verdict in newest.values() if counts)


def give(team: Team, slug: str, head: str, approved: bool, note: str, model: str = "") -> None:
    head, word, now = _checked(head), "approve" if approved else "changes", wire.now()
    digest = hashlib.sha1(f"{team.agent}|{word}|{note}".encode(errors="replace"), usedforsecurity=False).hexdigest()
    name = f"{head}--{team.agent}--{now:%Y-%m-%dT%H:%M:%SZ}-{digest[:8]}.md"
    fields = {"type": "Verdict", "reviewer": team.agent, "head": head, "verdict": word, "ts": wire.iso(now)}
    data = frontmatter.render({**fields, "model": model or None}, note)
    team.store.write(team.path(f"review/{slugify(slug)}/verdicts/{name}"), data)


def _open_round(team: Team, slug: str, of: str, head: str, reviewer: str) -> None:
    path = team.path(f"review/{slug}.md")
    data = team.store.read(path)
    old = frontmatter.Document({}, "") if data is None else frontmatter.parse(data)
    if old is None:
        raise FdeError("bad-review", f"{path} is not a review request: it has no frontmatter.", "Repair or delete it.")
    if old.text("head") == head:
        if reviewer not in (required := wire.strings(old.fields.get("required"))):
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
