"""The engagements that were read lately. Every request asks the store whether the journal has grown since."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from fde_engine.documents.catalog import STATE_FILE
from fde_engine.render import state_file
from fde_engine.session.context import Context
from fde_engine.session.open import connect
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.store.journal.journal import Journal

_KEPT = 8


class _Snapshot(NamedTuple):
    names: frozenset[str]  # Those of the events that the store showed just before the session was read.
    session: Session


class Snapshots:
    def __init__(self, served: Context) -> None:
        self._served = served
        self._store = served.store
        self._kept: OrderedDict[str, _Snapshot] = OrderedDict()
        self._lock = threading.Lock()

    def current(self, slug: str) -> Session | None:
        """The session is shared between threads, so a page is given a copy. None means that there is no journal."""
        names = self._names_in_store(slug)
        with self._lock:
            snapshot = self._kept.pop(slug, None)
            if snapshot and snapshot.names == names:
                self._kept[slug] = snapshot
                return snapshot.session
        if not names:
            return None
        session = connect(self._context(), slug)
        if not session.engagement.local.faults:  # What is missing may be mended under the same names.
            with self._lock:
                self._kept[slug] = _Snapshot(names, session)
                if len(self._kept) > _KEPT:
                    self._kept.popitem(last=False)
        return session

    def _names_in_store(self, slug: str) -> frozenset[str]:
        """A listing may lag behind a revocation. So engagement.md, which names the heads, is asked for by name."""

        def listed() -> list[str]:
            return list(Journal(self._store, slug).listing().files)

        def heads() -> list[str]:
            return state_file.heads(self._store.read(f"{layout.ENGAGEMENTS}/{slug}/{STATE_FILE}") or b"")

        calls: list[Callable[[], list[str]]] = [listed, heads]
        return frozenset().union(*self._store.each(lambda call: call(), calls))

    def _context(self) -> Context:
        """A guarded store holds on to each journal that it opens, so each snapshot has its own."""
        served = self._served
        context = Context(served.settings, served.progress, served.folder, "link", served.guard)
        context.store = self._store.afresh()
        return context
