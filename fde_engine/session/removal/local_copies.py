"""Keeping this machine in step with what was removed from the store: a text, or a whole engagement."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from fde_engine.git import scratch
from fde_engine.hashing import digest
from fde_engine.machine.memory import Memory, all_memories
from fde_engine.machine.mirror import Mirror
from fde_engine.session import mirror_sync
from fde_engine.session.session import Session
from fde_engine.settings import FOLDERS
from fde_engine.store import layout


def keep_in_step(session: Session) -> None:
    """Call it on each connection. The memory says which journal it is of, and which redactions it has followed."""
    if not session.faults and session.journal.is_rewritten:
        session.store.once_saved(lambda: _catch_up(session))


def _catch_up(session: Session) -> None:
    with suppress(OSError):  # A home that cannot be written holds nothing new, and must not stop a read.
        memory, operations = session.memory, session.journal.operations
        if memory.get("journal") not in operations:
            _forget_deleted(session)
        if not operations:
            return
        memory.set("store", session.store.identity)
        memory.set("journal", memory.get("journal") or operations[0])
        if session.context.has_mirror and session.mirror.is_recorded:
            memory.add_mirror(session.mirror.root)
            mirror_sync.follow_redactions(session, session.mirror)
        redactions = " ".join(session.journal.redactions)
        if memory.get("redactions") != redactions:
            _follow_redactions(session)
            if not scratch.is_in_use(memory.key):  # A task that is running may yet leave the text behind.
                memory.set("redactions", redactions)
    session.forget_machine()


def memories_of(identity: str) -> Iterator[Memory]:
    return (memory for memory in all_memories() if memory.get("store") == identity)


def own_mirrors(memory: Memory) -> list[Mirror]:
    """Its mirrors, less those in a folder of someone's choosing, or that also serve a copy in another store."""
    shared = {root for other in all_memories() if other.key != memory.key for root in other.mirrors}
    usual = [Mirror(root) for root in memory.mirrors if root.parts[-2:] == ("fde", memory.slug)]
    return [mirror for mirror in usual if mirror.is_recorded and mirror.root not in shared]


def forget(session: Session, memory: Memory) -> None:
    """Drop all that this machine keeps of a deleted engagement. A mirror may hold someone's only copy, so it stays."""
    for mirror in own_mirrors(memory):
        names = (f"{mirror.root.name}.deleted{number or ''}" for number in count())
        aside = next(path for path in map(mirror.root.with_name, names) if not os.path.lexists(path))
        mirror.root.rename(aside)
        session.context.warn(f"'{session.slug}' was deleted. Its mirror is now {aside}, for you to remove.")
    _clear_caches(session, memory)
    shutil.rmtree(memory.folder, ignore_errors=True)


def _forget_deleted(session: Session) -> None:
    if session.store.root and not (session.store.root / layout.JOURNALS).is_dir():
        return  # A folder whose disk has gone looks empty too.
    for memory in memories_of(session.store.identity):
        if memory.slug == session.slug and memory.get("journal") not in session.journal.operations:
            forget(session, memory)


def _follow_redactions(session: Session) -> None:
    for root in session.memory.mirrors:
        if root != session.mirror.root and Mirror(root).is_recorded:
            mirror_sync.follow_redactions(session, Mirror(root))
    _clear_caches(session, session.memory)
    session.memory.keep_only_settings()


def _clear_caches(session: Session, memory: Memory) -> None:
    session.journal.clear_cache()
    session.store.clear_cache()
    cache = FOLDERS.user_cache_path
    for note in cache.glob(f"context/*/*/{digest(session.store.identity, session.slug)}"):
        note.unlink(missing_ok=True)
    if not scratch.is_in_use(memory.key):
        scratch.sweep(memory.key, session.repo)
        for folder in cache.glob(f"*/{memory.key}"):
            shutil.rmtree(folder, ignore_errors=True)
