"""One engagement, opened: its journal, what that adds up to, and the views that were found beside it."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from fde_engine.documents.catalog import AUTHORED, DOCUMENT_PATHS, STATE_FILE
from fde_engine.engagement.engagement import Engagement, Local
from fde_engine.engagement.facts import Fact, Origin, Revised
from fde_engine.engagement.fold import fold
from fde_engine.errors import Damaged, Unreachable
from fde_engine.git.merge_file import in_conflict
from fde_engine.git.repo import Repo
from fde_engine.hashing import blob_id, digest
from fde_engine.machine.generated_files import is_generated
from fde_engine.machine.memory import Memory
from fde_engine.machine.mirror import Mirror
from fde_engine.render import state_file
from fde_engine.rules.platform import all_platforms, vocabulary
from fde_engine.session.context import Context
from fde_engine.store import layout
from fde_engine.store.journal.codec import Fault
from fde_engine.store.protocol import walk


class Session:
    def __init__(self, context: Context, slug: str, offline: bool = False) -> None:
        """`offline` reads this machine's copy of the journal, and nothing from the store."""
        layout.check_slug(slug)
        self.context = context
        self.store = store = context.store
        self.slug = slug
        self.root = f"{layout.ENGAGEMENTS}/{slug}"
        self.journal = store.open_journal(slug)
        self.views: dict[str, bytes | None] = {}  # What the store held at each path that was looked at.

        self.rendered: dict[str, bytes | None] = {}  # Views made from the present snapshot.
        self.afterwards: list[Callable[[], object]] = []  # Writes to make alongside those of the views.
        self.card: bytes | None = None
        self.offline = offline
        if offline:
            self.journal.read_cache()
        else:
            # One round trip. Views are asked for by name, because a listing may be stale.
            paths = [layout.card(slug), *(f"{self.root}/{path}" for path in DOCUMENT_PATHS)]
            calls: list[Callable[[], Any]] = [self.journal.listing, *(partial(store.read, path) for path in paths)]
            listing, self.card, *views = store.each(lambda call: call(), calls)
            self._note_views(DOCUMENT_PATHS, views)
            self.journal.read(listing, state_file.heads(self.views[STATE_FILE] or b""))
        self.state = fold(self.journal.events)

    @property
    def faults(self) -> dict[str, Fault]:
        """The events that cannot be read, less those whose loss was accepted."""
        return {name: fault for name, fault in self.journal.faults.items() if name not in self.state.lost}

    def look_at(self, paths: Iterable[str]) -> None:
        """Read more views. None may be overwritten before it has been looked at."""
        new = sorted(set(paths) - self.views.keys())
        self._note_views(new, self.store.each(lambda path: self.store.read(f"{self.root}/{path}"), new))

    def look_everywhere(self) -> None:
        listed = {path: version for path, version in walk(self.store, self.root).items() if not is_generated(path)}
        # Originals are large and never change, so those that are there are left alone.
        settled = {path for path in listed if path in self.state.sources}
        new = sorted(path for path in listed.keys() - self.views.keys() - settled if layout.is_safe(path))
        found = self.store.each(lambda path: self.store.read(f"{self.root}/{path}", listed[path]), new)
        agreed = {p: data for p, data in zip(new, found, strict=True) if data and blob_id(data) == self.state.blob(p)}
        self._note_views(agreed, agreed.values())
        # Where the listing differs from the journal it may just be stale, so those are read by name.
        self.look_at(filter(layout.is_safe, {*new, *self.state.blobs()} - settled))

    def record(self, *facts: Fact, op: str = "") -> None:
        """Append one event."""
        if not facts:
            return
        agent, model = self.context.settings.agent, self.context.settings.model
        admitted = self.context.guard.admit(self.journal, facts, f"{agent}\n{model}")
        self.journal.append(agent, admitted, op, model)
        self.state = fold(self.journal.events)
        self.refresh()

    def refresh(self) -> None:
        """Forget the snapshot, after a change to the journal or to this machine."""
        self.__dict__.pop("engagement", None)
        self.rendered.clear()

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
        texts, faults = {}, [fault.message for fault in self.faults.values()]
        for name, document in AUTHORED.items():
            try:
                texts[name] = self.text(document.path)
            except Damaged as error:
                faults.append(f"The content of {document.path} cannot be read: {error.message}")
        is_known_platform = self.state.platform in all_platforms()
        if not is_known_platform:
            faults.append(f"The platform {self.state.platform} belongs to a newer fde-engine.")
        local = Local(
            attempt_cap=self.context.settings.attempts,
            tree=self._own_tree(),
            trusted=self.memory.get("trusted"),
            faults=tuple(faults),
            needs_upgrade=not is_known_platform or any(fault.kind == "newer" for fault in self.faults.values()),
            offline=self.offline,
        )
        return Engagement(self.slug, self.state, texts, vocabulary(self.state.platform), local, self._earlier_text)

    @property
    def memory(self) -> Memory:
        """Keyed by the start time too, so that a new engagement inherits nothing from a deleted namesake."""
        history = self.state.history
        return Memory(f"{self.slug}-{digest(self.store.identity, history[0].at if history else '')[:12]}")

    @cached_property
    def repo(self) -> Repo | None:
        root = self.memory.get("repo")
        return Repo(Path(root), self.slug) if root and Path(root, ".git").exists() else None

    @cached_property
    def mirror(self) -> Mirror:
        """Where there is none near, the one in the repo is used rather than a second one made."""
        near = Mirror.near(self.context.folder, self.slug)
        if near.exists() or not self.repo:
            return near
        inside = Mirror(self.repo.root / "fde" / self.slug)
        return inside if inside.is_recorded else near

    def is_behind(self, repo: Repo) -> bool:
        new = {head.commit for head in self.state.heads}.difference(self.memory.get("landed").split())
        return not all(repo.contains(repo.recent_head, commit) for commit in new)

    def _earlier_text(self, blob: str) -> str:
        """An old version that cannot be read only means that nothing can be shown to be the same as it."""
        try:
            return self.journal.blob(blob).decode(errors="replace")
        except (Damaged, Unreachable):
            return ""

    def _own_tree(self) -> str | None:
        """A repo that has yet to receive the integration head holds old code, on which no gate may be judged."""
        repo = self.repo if self.state.phase in ("plan", "prototype", "build") else None
        return repo.code_tree(repo.recent_head) if repo and not self.is_behind(repo) else None

    def _note_views(self, paths: Iterable[str], contents: Iterable[bytes | None]) -> None:
        for path, data in zip(paths, contents, strict=True):
            self.views[path] = data
            if data is not None:
                self.journal.remember(data)
