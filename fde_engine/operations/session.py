"""One engagement, opened: its journal, what that adds up to, and the views that were found beside it."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from fde_engine.engagement.documents import AUTHORED, DOCUMENT_PATHS
from fde_engine.engagement.events import Fact, Origin, Revised
from fde_engine.engagement.fold import fold
from fde_engine.engagement.hashing import digest
from fde_engine.engagement.snapshot import Engagement, Local
from fde_engine.errors import FdeError, Unreachable
from fde_engine.journal.journal import Journal
from fde_engine.operations.context import Context
from fde_engine.stores import layout
from fde_engine.stores.protocol import walk
from fde_engine.workspace.memory import Memory
from fde_engine.workspace.merging import in_conflict
from fde_engine.workspace.mirror import Mirror
from fde_engine.workspace.repo import Repo


class Session:
    def __init__(self, context: Context, slug: str) -> None:
        layout.check_slug(slug)
        self.context = context
        self.store = store = context.store
        self.slug = slug
        self.root = f"{layout.ENGAGEMENTS}/{slug}"
        self.journal = Journal(store, slug)
        self.views: dict[str, bytes | None] = {}  # What the store held at each path that was looked at.

        paths = [layout.card(slug), *(f"{self.root}/{path}" for path in DOCUMENT_PATHS)]
        calls: list[Callable[[], Any]] = [self.journal.listing, *(partial(store.read, path) for path in paths)]
        listing, self.card, *views = store.each(lambda call: call(), calls)
        self._note_views(DOCUMENT_PATHS, views)
        self.journal.read(listing)
        self.state = fold(self.journal.events)

    def look_at(self, paths: Iterable[str]) -> None:
        """Read more views. None may be overwritten before it has been looked at."""
        new = sorted(set(paths) - self.views.keys())
        self._note_views(new, self.store.each(lambda path: self.store.read(f"{self.root}/{path}"), new))

    def look_everywhere(self) -> None:
        listed = walk(self.store, self.root)
        # Originals are large and never change, so those that are there are left alone.
        settled = {path for path in listed if path in self.state.sources}
        new = sorted(path for path in listed.keys() - self.views.keys() - settled if layout.is_safe(path))
        self._note_views(new, self.store.each(lambda p: self.store.read(f"{self.root}/{p}", listed[p]), new))
        self.look_at(path for path in self.state.blobs().keys() - listed.keys() if layout.is_safe(path))

    def record(self, *facts: Fact, op: str = "") -> None:
        """Append one event."""
        if facts:
            self.journal.append(self.context.settings.agent, facts, op)
            self.state = fold(self.journal.events)
            self.refresh()

    def refresh(self) -> None:
        """Forget the snapshot, after a change to the journal or to this machine."""
        self.__dict__.pop("engagement", None)

    def revision(self, path: str, data: bytes | None, origin: Origin = "author") -> Revised:
        """A fact that makes `data` the file's content, in place of every version seen so far."""
        return Revised(
            path=path,
            blob=None if data is None else self.journal.stage(data),
            replaces=tuple(self.state.files[path].tips) if path in self.state.files else (),
            origin=origin,
            conflict=in_conflict(path, data),
        )

    def content(self, path: str) -> bytes | None:
        return self.blob(self.state.blob(path))

    def blob(self, blob: str | None) -> bytes | None:
        return self.journal.blob(blob) if blob else None

    def text(self, path: str) -> str:
        return (self.content(path) or b"").decode(errors="replace")

    @cached_property
    def engagement(self) -> Engagement:
        texts, faults = {}, list(self.journal.faults.values())
        for name, document in AUTHORED.items():
            try:
                texts[name] = self.text(document.path)
            except Unreachable:
                raise
            except FdeError as error:
                faults.append(f"The content of {document.path} cannot be read: {error.message}")
        repo = self.repo if self.state.phase in ("plan", "prototype", "build") else None
        local = Local(
            primitives=self.context.templates.primitives,
            attempt_cap=self.context.settings.attempts,
            tree=repo.code_tree() if repo else None,
            trusted=self.memory.get("trusted"),
            faults=tuple(faults),
        )
        return Engagement(self.slug, self.state, texts, local)

    @property
    def memory(self) -> Memory:
        """Keyed by the start time too, so that a new engagement inherits nothing from a deleted namesake."""
        history = self.state.history
        return Memory(f"{self.slug}-{digest(self.store.name, history[0].at if history else '')[:12]}")

    @property
    def repo(self) -> Repo | None:
        root = self.memory.get("repo")
        return Repo(Path(root), self.slug) if root and Path(root, ".git").exists() else None

    @cached_property
    def mirror(self) -> Mirror:
        return Mirror.near(self.context.folder, self.slug)

    def _note_views(self, paths: Iterable[str], contents: Iterable[bytes | None]) -> None:
        for path, data in zip(paths, contents, strict=True):
            self.views[path] = data
            if data is not None:
                self.journal.remember(data)
