"""`delete`: erasing an engagement from the store and from this machine. It can be repeated after a crash."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fde_engine.actions import out_of_reach
from fde_engine.actions.out_of_reach import Place
from fde_engine.errors import FdeError
from fde_engine.machine.mirror import Mirror
from fde_engine.render import playbook
from fde_engine.session import mirror_sync
from fde_engine.session.context import Context
from fde_engine.session.open import exists, not_found
from fde_engine.session.removal import local_copies
from fde_engine.session.removal.bus_files import BusFiles, bus_files
from fde_engine.session.removal.finish_redaction import own_folders, own_paths
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.store.journal import packs
from fde_engine.store.protocol import walk


class Deletion(NamedTuple):
    title: str
    events: int
    blobs: int
    files: int  # Views, the card, lessons, and work that was handed back.
    bus_files: int
    links: int
    has_lessons: bool
    mirrors: list[str]
    out_of_reach: list[Place]


def delete(context: Context, slug: str, agrees: Callable[[Deletion], bool] | None) -> Deletion | None:
    """None means that the person said no. They are asked before the lock is taken, if there is anyone to ask."""
    layout.check_slug(slug)
    shown = Session(context, slug)
    going = _what_would_go(shown)
    if agrees and not agrees(going):
        return None
    with context.store.lock(slug):
        session = Session(context, slug)
        if session.journal.operations and not set(session.journal.operations) & set(shown.journal.operations):
            raise FdeError("busy", f"Another engagement has just taken the name '{slug}'.", "Nothing was deleted.")
        mirrors = _spent_mirrors(session)
        context.store.write(session.journal.deletion_path, b"This engagement is being deleted.\n")
        context.store.once_saved(lambda: _erase_from_machine(session, mirrors))
        _erase_from_store(session)
        if root := context.store.root:
            (root / layout.LOCKS / f"{slug}.lock").unlink(missing_ok=True)
    kept = context.store.drop_old_versions()
    session.journal.forget()
    context.store.clear_cache()
    return going._replace(out_of_reach=[*going.out_of_reach, *out_of_reach.old_versions(kept)])


def _what_would_go(session: Session) -> Deletion:
    store, state, bus = session.store, session.state, bus_files(session)
    paths = sorted(own_paths(session))
    files = sum(data is not None for data in store.each(store.read, paths))
    blobs = store.listing(f"{session.journal.root}/blobs").files
    has_remains = session.journal.is_being_deleted or files or bus.own or any(walk(store, session.journal.root))
    if not (exists(session) or has_remains):
        raise not_found(session.context, session.slug)
    return Deletion(
        title=state.title,
        events=len(session.journal.events),
        blobs=len(blobs),
        files=files,
        bus_files=len(bus.own),
        links=len(state.links.keys() - state.revoked_links),
        has_lessons=store.read(layout.lessons(session.slug)) is not None,
        mirrors=[str(mirror.root) for mirror in _spent_mirrors(session)],
        out_of_reach=list(_out_of_reach(session, bus)),
    )


def _out_of_reach(session: Session, bus: BusFiles) -> Iterator[Place]:
    if session.state.code.versions:
        what = "The repo and its remotes, with their commits and branches."
        yield Place("commits", what, "Remove them yourself, or first check that they hold all the code that you need.")
    if naming := [path for path, data in bus.others.items() if bus.names.search(data.decode(errors="replace"))]:
        yield Place("bus", f"Others' files on the bus that name its tasks: {', '.join(naming)}.", "Edit them.")
    yield from out_of_reach.recalled_lessons(session, lambda lesson: session.slug in lesson.seen_in)
    yield from out_of_reach.everywhere(session, f"Its mirrors are renamed {session.slug}.deleted, to remove by hand.")


def _spent_mirrors(session: Session) -> list[Mirror]:
    """This machine's mirrors that hold nothing which the store lacks. Any other is set aside instead."""
    if not session.state.history or session.faults:
        return []
    if session.mirror.is_recorded:
        session.memory.add_mirror(session.mirror.root)
    mirrors = local_copies.own_mirrors(session.memory)
    return [mirror for mirror in mirrors if not mirror_sync.edits(session, mirror) and not mirror.skipped]


def _erase_from_machine(session: Session, mirrors: list[Mirror]) -> None:
    for mirror in mirrors:
        shutil.rmtree(mirror.root)
    local_copies.forget(session, session.memory)
    for memory in local_copies.memories_of(session.store.identity):
        if memory.slug == session.slug:
            local_copies.forget(session, memory)


def _erase_from_store(session: Session) -> None:
    """What is found through the journal goes before it, and the note that it is being deleted goes last."""
    store, journal = session.store.unguarded, session.journal

    def delete_all(paths: Iterable[str]) -> None:
        store.each(store.delete, sorted(set(paths) - {journal.deletion_path}))

    bus = bus_files(session)
    for path in bus.pointing:
        if (rest := bus.without_pointers(path)) is None:
            store.delete(path)
        else:
            store.write(path, rest)
    delete_all([*bus.own, *own_paths(session)])
    _take_out_of_playbook(session)
    delete_all(map(journal.blobs.path, journal.all_blobs))
    delete_all(journal.blobs.forwarding_path(old) for eraser in journal.erasers for old in eraser.redaction.hashes)
    delete_all(f"{journal.root}/events/{name}" for name in packs.all_names(journal.raw))
    delete_all(map(journal.event_path, [*journal.raw, *journal.successors]))
    # A command that was under way may have written meanwhile.
    folders = [journal.root, *own_folders(session)]
    delete_all([layout.card(session.slug), *(f"{root}/{path}" for root in folders for path in walk(store, root))])
    if store.root:  # Hidden files are in no listing.
        for folder in (*own_folders(session), f"{journal.root}/blobs"):
            shutil.rmtree(store.root / folder, ignore_errors=True)
        for file in (store.root / journal.root).rglob(".*"):
            store.delete(str(file.relative_to(store.root)))
    store.delete(journal.deletion_path)


def _take_out_of_playbook(session: Session) -> None:
    store = session.store.unguarded
    with store.lock("fde.playbook"):
        text = (store.read(layout.PLAYBOOK) or b"").decode(errors="surrogateescape")
        if session.slug in playbook.slugs(text):
            rest = playbook.with_recurring(playbook.without_section(text, session.slug))
            store.write(layout.PLAYBOOK, rest.encode(errors="surrogateescape"))
