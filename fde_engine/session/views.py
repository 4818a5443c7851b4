"""Writing the views: the files in the store that are made from the journal."""

from pydantic import BaseModel

from fde_engine.documents.catalog import STATE_FILE
from fde_engine.hashing import blob_id
from fde_engine.phases import Phase
from fde_engine.render import markers, records, state_file
from fde_engine.rules.waiting import waiting
from fde_engine.session.ownership import SHARED
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.text import printable


class Card(BaseModel, frozen=True):
    """What `list` shows. A hint only: nothing is decided from it."""

    format: int = 1
    slug: str
    title: str
    phase: Phase
    complete: bool = False
    waiting_on: str = ""  # Empty for an engagement of the reference tool that has not been opened.
    waiting_for: str = ""

    def as_file(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


def card(session: Session) -> Card:
    engagement = session.engagement
    on, what = waiting(engagement)
    named = Card(slug=session.slug, title=printable(session.state.title), phase=engagement.phase)
    return named.model_copy(update={"complete": not what, "waiting_on": printable(on), "waiting_for": what})


def view(session: Session, path: str) -> bytes | None:
    """What a file should hold, in the store and in a mirror."""
    if path == STATE_FILE or (path in records.RECORDS and records.exists(session.engagement, records.RECORDS[path])):
        if path not in session.rendered:
            session.rendered[path] = around(session, path, session.text(path))
        return session.rendered[path]
    return session.content(path)


def around(session: Session, path: str, own: str) -> bytes:
    """A file that the engine writes, with `own` as the user's part."""
    if path == STATE_FILE:
        return state_file.render(session.engagement, session.journal.heads, own).encode()
    return records.render(session.context.templates, session.engagement, records.RECORDS[path], own).encode()


def publish(session: Session) -> list[str]:
    """Rewrite each view that was looked at and found out of date, and return their paths."""
    store = session.store
    session.journal.fetch(blob for path in session.views if (blob := session.state.blob(path)))
    wanted = {path: view(session, path) for path in session.views}
    changed = {path: data for path, data in wanted.items() if data != session.views[path]}
    writes = {f"{session.root}/{path}": data for path, data in changed.items()}
    for path in changed:
        _set_aside(session, path)
    writes |= session.journal.packs_due()
    current = card(session)
    if current.as_file() != session.card:
        writes[layout.card(session.slug)] = current.as_file()

    def put(path: str) -> None:
        data = writes[path]
        return store.delete(path) if data is None else store.unguarded.write(path, data)

    store.each(put, sorted(writes, key=lambda path: writes[path] is not None))
    session.views |= changed
    session.card = current.as_file()
    if current.complete:
        from fde_engine.session.share_lessons import contribute

        contribute(session)
    return sorted(writes)


def _set_aside(session: Session, path: str) -> None:
    """An outside edit of an original, or of the engine's block, counts for nothing. It is still someone's text."""
    old = session.views[path]
    if old and (path in session.state.sources or (path in SHARED and markers.block_was_edited(old))):
        copy = f"{layout.SET_ASIDE}/{session.slug}/{path}.{blob_id(old)[:6]}"
        session.store.write(copy, old)
        session.context.warn(f"{path} was edited where only the engine writes. That version is now {copy}.")
