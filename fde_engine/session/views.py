"""Writing the views: the files in the store that are made from the journal."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from fde_engine.documents.catalog import DOCUMENT_PATHS, STATE_FILE
from fde_engine.engagement.facts import Later
from fde_engine.files import write_atomically
from fde_engine.hashing import blob_id, digest
from fde_engine.phases import Phase
from fde_engine.render import markers, records, state_file
from fde_engine.render.durations import time_since
from fde_engine.render.round_lines import round_lines
from fde_engine.rules import gates
from fde_engine.rules.setbacks import setbacks
from fde_engine.rules.waiting import shared, waiting, waiting_since
from fde_engine.secret_patterns import Secret
from fde_engine.session.outside import withheld
from fde_engine.session.ownership import SHARED, engine_part_is_cut
from fde_engine.session.session import Session
from fde_engine.session.share_lessons import contribute
from fde_engine.store import layout
from fde_engine.store.journal.eraser import erased
from fde_engine.text import printable


class Card(BaseModel, frozen=True):
    """What `list` shows. It is only a hint, so nothing is decided from it."""

    format: int = 1
    slug: str
    title: str
    phase: Phase
    complete: bool = False
    waiting_on: str = ""  # Empty for an engagement of the reference tool that has not been opened.
    waiting_for: str = ""
    waiting_since: Later[str] = ""
    setbacks: Later[tuple[str, ...]] = ()  # A line for each failure, rejection or stop.
    round: int = 1
    rounds: Later[tuple[str, ...]] = ()  # A line for each, once there has been a request or a delivery.
    archived: Later[bool] = False
    redactions: Later[tuple[str, ...]] = ()  # Their ids, by which `list` can tell that this machine is behind.
    attempts: Later[tuple[str, ...]] = ()  # The ids of those that are open, and not delegated.

    @property
    def age(self) -> str:
        """How long it has waited, in words, or nothing if it waits on nobody."""
        return time_since(self.waiting_since) if self.waiting_for else ""

    @property
    def stage(self) -> str:
        phase = "complete" if self.complete else self.phase
        stage = f"{phase} (round {self.round})" if self.round > 1 else phase
        return f"{stage}, archived" if self.archived else stage

    def as_json(self) -> dict[str, object]:
        """Without what only the engine goes by."""
        return self.model_dump(mode="json", exclude={"format", "redactions", "attempts"})

    def as_file(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


def card(session: Session) -> Card:
    engagement = session.engagement
    on, what = waiting(engagement)
    return Card(
        slug=session.slug,
        title=printable(session.state.title),
        phase=engagement.phase,
        complete=gates.is_complete(engagement),
        waiting_on=printable(on),
        waiting_for=what,
        waiting_since=waiting_since(engagement),
        setbacks=tuple(map(printable, setbacks(shared(engagement)))),
        round=session.state.round,
        rounds=tuple(map(printable, round_lines(engagement))),
        archived=session.state.is_archived,
        redactions=session.journal.redactions,
        attempts=tuple(attempt.id for attempt in session.state.open_attempts if not attempt.is_delegated),
    )


def view(session: Session, path: str) -> bytes | None:
    """What a file should hold, in the store and in a mirror."""
    is_record = path in records.RECORDS and records.exists(session.engagement, records.RECORDS[path])
    if path != STATE_FILE and not is_record:
        return session.content(path)
    if path not in session.rendered:
        session.rendered[path] = around(session, path, session.text(path))
    return session.rendered[path]


def around(session: Session, path: str, own: str) -> bytes:
    """A file that the engine writes, with `own` as the user's part."""
    if path == STATE_FILE:
        return state_file.render(session.engagement, session.journal.heads, own).encode()
    return records.render(session.context.templates, session.engagement, records.RECORDS[path], own).encode()


def publish(session: Session) -> list[str]:
    """Rewrite each view that was looked at and found out of date, and return the paths that were written."""
    session.journal.check_still_stored()
    changed = _outdated(session)
    withheld.note_versions(session)
    # A conflict's view goes before engagement.md, whose heads then show that the conflict was there to be resolved.
    in_conflict = set(session.state.conflicts())
    first = {f"{session.root}/{path}": data for path, data in changed.items() if path in in_conflict}
    rest = {f"{session.root}/{path}": data for path, data in changed.items() if path not in in_conflict}
    rest |= session.journal.packs_due()
    current = card(session)
    if current.as_file() != session.card:
        rest[layout.card(session.slug)] = current.as_file()
    _write(session, first)
    _write(session, rest)
    session.views |= changed
    session.card = current.as_file()
    if current.complete and session.engagement.texts["retro"]:  # A small job has no retro.
        contribute(session)
    return sorted(first | rest)


def write_copies(session: Session, folder: Path, paths: Iterable[str]) -> None:
    """Write views into an empty local folder. One whose name the disk takes for an earlier one's gets another."""
    for path in sorted(filter(layout.is_safe, paths), key=lambda path: (path not in DOCUMENT_PATHS, path)):
        data = view(session, path)
        if data is None:
            continue
        file = folder / path
        if file.exists():
            file = file.with_stem(f"{file.stem}.{digest(path)[:6]}")
        write_atomically(file, data)


def _outdated(session: Session) -> dict[str, bytes | None]:
    """What to write in place of each view that is out of date and may be replaced. None deletes it."""
    session.journal.blobs.fetch(blob for path in session.views if (blob := session.state.blob(path)))
    changed = {}
    for path, found in session.views.items():
        wanted = view(session, path)
        if wanted == found or path in session.withheld:
            continue
        if wanted is None and path not in session.state.files:
            continue  # It never entered the journal, so it is not the engine's to delete.
        if wanted is not None and not session.can_have_view(path):
            continue
        if found and _holds_unkept_text(session, path, found) and not _set_aside(session, path, found):
            continue
        changed[path] = wanted
    return changed


def _holds_unkept_text(session: Session, path: str, found: bytes) -> bool:
    """An outside edit of an original, or of the engine's part, counts for nothing. It is still someone's text."""
    if (view(session, path) or b"").startswith(found.rstrip(b"\0")):
        return False
    if path in SHARED:
        return markers.block_was_edited(found) or engine_part_is_cut(path, found)
    return path in session.state.sources


def _set_aside(session: Session, path: str, found: bytes) -> bool:
    """Keep a copy of a view that is about to be rewritten, and say whether that could be done."""
    copy = f"{layout.SET_ASIDE}/{session.slug}/{path}.{blob_id(found)[:6]}"
    try:
        session.store.write(copy, erased(session.journal.erasers, found))
    except Secret:
        withheld.withhold(session, path, f"an edit of {path} holds what looks like a credential.", "Take it out.")
        return False
    session.context.warn(f"{path} was edited where only the engine writes. That version is now {copy}.")
    return True


def _write(session: Session, files: dict[str, bytes | None]) -> None:
    """These files are made from the journal alone, so the guard has passed all that they hold."""
    store = session.store.unguarded

    def put(path: str) -> None:
        data = files[path]
        if data is None:
            store.delete(path)
        else:
            store.write(path, data)

    # Deletions go first, since a file may have given way to a folder of its name.
    store.each(put, sorted(files, key=lambda path: files[path] is not None))
