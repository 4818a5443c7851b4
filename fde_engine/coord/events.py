"""Sending events, and receiving them at least once. An event is a hint: the task file decides."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from fde_engine.coord import wire
from fde_engine.coord.channels import Row
from fde_engine.coord.names import EVERYONE, checked_slug, is_slug
from fde_engine.coord.team import Team
from fde_engine.errors import FdeError

KINDS = ("directive", "response", "verdict", "claim")
OVERLAP = timedelta(minutes=15)
_FIRST_WINDOW = timedelta(days=7)
_REFRESH = timedelta(hours=1)


class Note(NamedTuple):
    kind: str
    to: str
    slug: str
    sender: str
    id: str


class _Cursor(NamedTuple):
    last_read: datetime
    seen: set[str]
    pending: list[Note]  # Kept whole, so that the window can move on without them.


@dataclass
class Inbox:
    notes: list[Note]
    _team: Team
    _saved: _Cursor | None = None
    _reached: _Cursor | None = None

    def advance(self, done: Iterable[Note]) -> None:
        if self._reached is None:
            return
        finished = {note.id for note in done}
        saved, new = self._saved, self._reached._replace(pending=[n for n in self.notes if n.id not in finished])
        is_fresh = saved and abs(new.last_read - saved.last_read) <= _REFRESH
        if saved and is_fresh and new.seen <= saved.seen and new.pending == saved.pending:
            return
        pending = [note._asdict() for note in new.pending]
        cursor = {"v": 1, "last_read": wire.iso(new.last_read), "seen_ids": sorted(new.seen), "pending": pending}
        self._team.store.write(_cursor_path(self._team), wire.encode(cursor))
        self._saved = new


def send(team: Team, kind: str, to: str, slug: str, ptr: str = "", *, priority: str = "P2", ends: str = "") -> None:
    """`ends` names the agent whose obligation a response ends, if that is not the sender."""
    note = {"v": 1, "kind": kind, "to": EVERYONE if to == "*" else to, "slug": checked_slug(slug), "pri": priority}
    optional = {"ptr": ptr or (f"task/{slug}.md" if kind == "directive" else ""), "for": ends}
    team.set_up()
    if channel := team.channel():
        team.record(channel, note | {key: value for key, value in optional.items() if value})


def receive(team: Team) -> Inbox:
    if not (channel := team.channel()):
        return Inbox([], team)
    saved, now = _cursor(team), wire.now()
    start = min(saved.last_read, now) - OVERLAP if saved else now - _FIRST_WINDOW
    rows = team.channels.between(channel, start, now)
    dated = [(time, note) for row in rows if (time := wire.time_of(row.get("recorded_at"))) and (note := _note(row))]
    ours = [(time, note) for time, note in sorted(dated) if note.to in (team.agent, EVERYONE)]
    seen, pending = (saved.seen, saved.pending) if saved else (set(), [])
    notes = {note.id: note for note in [*pending, *(note for _, note in ours if note.id not in seen)]}
    # Every id of this window is kept: a second's rounding at the service must not bring one back.
    return Inbox(list(notes.values()), team, saved, _Cursor(now, {note.id for _, note in ours}, []))


def _note(row: Row) -> Note | None:
    found = wire.decode(row["note"]) if isinstance(row.get("note"), str) else {}
    sender = next((name for name in wire.strings(row.get("sources")) if not name.startswith("com.fulcradynamics.")), "")
    parts = [found.get("kind"), found.get("to"), found.get("slug"), sender, row.get("id")]
    return _checked(parts) if found.get("v") == 1 and found.get("fyi") is not True else None


def _checked(parts: list[object]) -> Note | None:
    if not all(isinstance(part, str) for part in parts):
        return None
    note = Note(*map(str, parts))
    return note if note.kind in KINDS and is_slug(note.slug) else None


def _cursor(team: Team) -> _Cursor | None:
    if (data := team.store.read(_cursor_path(team))) is None:
        return None
    found = wire.decode(data)
    last_read, pending = wire.time_of(found.get("last_read")), found.get("pending")
    if found.get("v") != 1 or not last_read or last_read < wire.UNDATED or not isinstance(pending, list):
        hint = "Delete that file. The last seven days of events are then read again."
        raise FdeError("bad-bus", f"{_cursor_path(team)} is not a cursor.", hint)
    notes = [_checked([item.get(key) for key in Note._fields]) for item in pending if isinstance(item, dict)]
    return _Cursor(last_read, set(wire.strings(found.get("seen_ids"))), [note for note in notes if note])


def _cursor_path(team: Team) -> str:
    """Not coord-engine's cursor: an id recorded there would be hidden from its `queue`."""
    return team.path(f"_coord/agents/{team.agent}/fde-cursor.json")
