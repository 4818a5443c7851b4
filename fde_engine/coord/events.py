"""Sending events, and receiving them at least once. An event is only a hint: the ticket decides."""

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
OVERLAP = timedelta(minutes=15)  # Each read goes back this far before the last, since a record can arrive late.
_FIRST_WINDOW = timedelta(days=7)
_REFRESH = timedelta(hours=1)  # A cursor with nothing new in it is saved again only after this long.


class Note(NamedTuple):
    kind: str
    to: str
    slug: str
    sender: str
    id: str


class _Cursor(NamedTuple):
    """How far an agent has read."""

    last_read: datetime
    seen: set[str]  # The ids of the notes in the window that was last read.
    pending: list[Note]  # Notes not yet dealt with. They are kept whole, so that the window can move on without them.

    def adds_nothing_to(self, saved: "_Cursor") -> bool:
        is_recent = abs(self.last_read - saved.last_read) <= _REFRESH
        return is_recent and self.seen <= saved.seen and self.pending == saved.pending


@dataclass
class Inbox:
    notes: list[Note]
    _team: Team
    _saved: _Cursor | None = None
    _reached: _Cursor | None = None  # None while the team has no bus.

    def advance(self, done: Iterable[Note]) -> None:
        """Save the cursor. Every note that is not `done` is received again."""
        if self._reached is None:
            return
        finished = {note.id for note in done}
        new = self._reached._replace(pending=[note for note in self.notes if note.id not in finished])
        if self._saved and new.adds_nothing_to(self._saved):
            return
        pending = [note._asdict() for note in new.pending]
        cursor = {"v": 1, "last_read": wire.iso(new.last_read), "seen_ids": sorted(new.seen), "pending": pending}
        self._team.store.write(_cursor_path(self._team), wire.encode(cursor))
        self._saved = new


def send(team: Team, kind: str, to: str, slug: str, ptr: str = "", *, priority: str = "P2", ends: str = "") -> None:
    """`ends` names the agent whose obligation a response ends, if that is not the sender."""
    note = {"v": 1, "kind": kind, "to": EVERYONE if to == "*" else to, "slug": checked_slug(slug), "pri": priority}
    if ptr:
        note["ptr"] = ptr
    elif kind == "directive":
        note["ptr"] = f"task/{slug}.md"
    if ends:
        note["for"] = ends
    team.set_up()
    if channel := team.channel():
        team.record(channel, {**note, "writer": wire.WRITER})


def receive(team: Team) -> Inbox:
    if not (channel := team.channel()):
        return Inbox([], team)
    saved, now = _cursor(team), wire.now()
    start = min(saved.last_read, now) - OVERLAP if saved else now - _FIRST_WINDOW
    in_window = _notes_to_agent(team.agent, team.channels.between(channel, start, now))
    due = in_window
    if saved:
        due = saved.pending + [note for note in in_window if note.id not in saved.seen]
    without_repeats = list({note.id: note for note in due}.values())
    # Every id of this window is kept as seen, so that no note comes back because the service rounded its time.
    return Inbox(without_repeats, team, saved, _Cursor(now, {note.id for note in in_window}, []))


def _notes_to_agent(agent: str, rows: list[Row]) -> list[Note]:
    """The notes for this agent or for everyone, oldest first."""
    dated = []
    for row in rows:
        time, note = wire.time_of(row.get("recorded_at")), _note(row)
        if time and note and note.to in (agent, EVERYONE):
            dated.append((time, note))
    return [note for _, note in sorted(dated)]


def _note(row: Row) -> Note | None:
    """None for a row that is no event, or that is only for information."""
    found = wire.decode(row["note"]) if isinstance(row.get("note"), str) else {}
    if found.get("v") != 1 or found.get("fyi") is True:
        return None
    sender = next((name for name in wire.strings(row.get("sources")) if not name.startswith("com.fulcradynamics.")), "")
    return _checked([found.get("kind"), found.get("to"), found.get("slug"), sender, row.get("id")])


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
    """We keep a cursor apart from coord-engine's, because an id recorded there would be hidden from its `queue`."""
    return team.path(f"_coord/agents/{team.agent}/fde-cursor.json")
