"""Carrying a recorded redaction through the store. Each step can be repeated, by any machine.

The old events go last. While one is left, whoever opens the engagement sees that there is work to finish.
"""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from fde_engine.hashing import blob_id
from fde_engine.session.removal.bus_files import bus_files
from fde_engine.session.removal.erased_files import erased_file
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.store.journal import packs
from fde_engine.store.journal.eraser import Eraser, erased, erased_text
from fde_engine.store.journal.rewriting import Rewriter
from fde_engine.store.protocol import walk


def finish_redaction(session: Session, erasers: Sequence[Eraser]) -> None:
    """The session is out of date afterwards."""
    journal, store = session.journal, session.store.unguarded
    rewriter = Rewriter(erasers, journal.blobs.read_or_forwarded)
    old_packs = packs.all_names(journal.raw) if store.cache else set()
    journal.receive_rewritten(rewriter.events(journal.events, journal.successors), rewriter.blobs)

    _rewrite(session, erasers, files_beside(session))
    with store.lock("fde.playbook"):
        _rewrite(session, erasers, {layout.PLAYBOOK: store.read(layout.PLAYBOOK) or b""})
    remove_temporary_files(session)

    listed = journal.listing().files
    _remove_old_blobs(session, erasers, rewriter.replaced)
    old_packs |= set(filter(packs.is_pack, listed))
    store.each(store.delete, [f"{journal.root}/events/{name}" for name in sorted(old_packs)])
    store.each(store.delete, [journal.event_path(name) for name in _lost_events(session, erasers)])
    store.each(store.delete, [journal.event_path(name) for name in sorted(journal.successors)])
    journal.clear_cache()


def files_beside(session: Session) -> dict[str, bytes]:
    """The engagement's files outside its journal and the playbook, by their paths in the store."""
    store, paths = session.store, sorted(own_paths(session))
    contents = zip(paths, store.each(store.read, paths), strict=True)
    bus = bus_files(session)
    return {path: data for path, data in contents if data is not None} | bus.own | bus.pointing


def own_paths(session: Session) -> set[str]:
    """Where the engagement may have files outside its journal and the bus. A listing that lags is made up for."""
    paths = {layout.card(session.slug), layout.lessons(session.slug)}
    paths |= {f"{session.root}/{path}" for path in (*session.views, *session.state.files) if layout.is_safe(path)}
    for folder in own_folders(session):
        paths |= {f"{folder}/{path}" for path in walk(session.store, folder)}
    return paths


def own_folders(session: Session) -> list[str]:
    delegated = [attempt.id for attempt in session.state.attempts.values() if attempt.is_delegated]
    folders = [f"{place}/{session.slug}" for place in (layout.ENGAGEMENTS, layout.SET_ASIDE, layout.WITHHELD)]
    return folders + [f"{layout.HANDBACK}/{id}" for id in delegated if layout.is_safe(id)]


def remove_temporary_files(session: Session) -> None:
    """A process that is killed as it writes to a folder leaves a hidden file, which no listing shows."""
    if root := session.store.root:
        for folder in (session.journal.root, *own_folders(session)):
            for file in Path(root, folder).rglob(".*.tmp"):
                file.unlink(missing_ok=True)


def _rewrite(session: Session, erasers: Sequence[Eraser], files: dict[str, bytes]) -> None:
    store = session.store.unguarded

    def rewrite(path: str) -> None:
        clean, clean_path = erased_file(erasers, files[path]), erased_text(erasers, path)
        if (clean, clean_path) != (files[path], path):
            store.write(clean_path, clean)
        if clean_path != path:
            store.delete(path)

    store.each(rewrite, files)


def _remove_old_blobs(session: Session, erasers: Sequence[Eraser], replaced: dict[str, str]) -> None:
    """Without a lock, an event that names one of them may be on its way. So each leaves word of what it became."""
    journal, store = session.journal, session.store.unguarded
    hashes = {old: new for eraser in erasers for old, new in eraser.redaction.hashes.items()}
    became = {old: new for old, new in hashes.items() if len(old) == len(blob_id(b""))} | replaced
    strays = dict(_stray_blobs(session, erasers, became))
    cleaned = {blob: clean for blob, data in strays.items() if (clean := erased(erasers, data)) != data}
    journal.receive({}, {blob_id(clean): clean for clean in cleaned.values()})
    became |= {blob: blob_id(clean) for blob, clean in cleaned.items()}

    def remove(blob: str) -> None:
        if blob in became:
            store.write(journal.blobs.forwarding_path(blob), became[blob].encode())
        store.delete(journal.blobs.path(blob))

    store.each(remove, sorted({*became, *strays} - journal.all_blobs))


def _stray_blobs(session: Session, erasers: Sequence[Eraser], known: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Blobs that hold a text and that no event names, such as those of a write that was cut short."""
    journal, store = session.journal, session.store
    unnamed = sorted(store.listing(f"{journal.root}/blobs").files.keys() - journal.all_blobs - set(known))
    for blob, data in zip(unnamed, store.each(store.read, map(journal.blobs.path, unnamed)), strict=True):
        if data and any(eraser.forms_in(data) for eraser in erasers):
            yield blob, data


def _lost_events(session: Session, erasers: Sequence[Eraser]) -> Iterator[str]:
    """What is left of an event whose loss was accepted cannot be written again, so it goes if it holds a text."""
    for name in sorted(session.state.lost & session.journal.faults.keys()):
        data = session.store.read(session.journal.event_path(name)) or b""
        if any(eraser.forms_in(data) for eraser in erasers):
            yield name
