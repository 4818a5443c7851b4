"""One engagement, opened: its journal, what that adds up to, and the views that were found beside it."""

import os
from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from fde_engine.documents.catalog import AUTHORED, DOCUMENT_PATHS, STATE_FILE
from fde_engine.documents.formatting import reads_the_same
from fde_engine.documents.parsing import uses_later_fields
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
from fde_engine.machine.outlines import outlines_of
from fde_engine.render import state_file
from fde_engine.rules.platform import all_platforms, vocabulary
from fde_engine.session.context import Context
from fde_engine.store import layout
from fde_engine.store.journal.codec import Fault
from fde_engine.store.journal.eraser import MARK, erased_text
from fde_engine.store.journal.rewriting import Rewriter
from fde_engine.store.names import folded, folds_names, spelling_on_disk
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
        self.withheld: dict[str, tuple[str, ...]] = {}  # The views to leave alone, each with its file's tips then.
        self.rendered: dict[str, bytes | None] = {}  # Views made from the present snapshot.
        self.afterwards: list[Callable[[], object]] = []  # Writes to make alongside those of the views.
        self.card: bytes | None = None
        self.offline = offline
        if offline:
            self.journal.read_cache()
        else:
            self._read_store()
        self.state = fold(self.journal.events)

    @property
    def faults(self) -> dict[str, Fault]:
        """The events that cannot be read, less those whose loss was accepted."""
        return {name: fault for name, fault in self.journal.faults.items() if name not in self.state.lost}

    def copy_for(self, context: Context) -> "Session":
        """A session to read from, made without asking the store. It shares what has been worked out already."""
        engagement, twin = self.engagement, copy(self)
        twin.context, twin.store, twin.journal = context, context.store, self.journal.copy()
        twin.views, twin.rendered = dict(self.views), {}
        twin.forget_machine()
        if (twin._own_tree(), twin.memory.get("trusted")) != (engagement.local.tree, engagement.local.trusted):
            twin.refresh()
        return twin

    def forget_machine(self) -> None:
        """Have the repo and the mirror found again when they are next needed."""
        self.__dict__.pop("repo", None)
        self.__dict__.pop("mirror", None)

    def look_at(self, paths: Iterable[str]) -> None:
        """Read more views. None may be overwritten before it has been looked at."""
        new = sorted(filter(self.can_have_view, set(paths) - self.views.keys()))
        contents = self.store.each(lambda path: self.store.read(f"{self.root}/{path}"), new)
        for path, data in zip(new, contents, strict=True):
            if data is not None and path not in self.state.files and self.store.root and self._folds_names:
                path = spelling_on_disk(self.store.root / self.root, path)  # The file may be a namesake's.
            self._note_view(path, data)

    def look_everywhere(self) -> None:
        """Read every view that the store lists or the journal knows of."""
        listed = {path: version for path, version in walk(self.store, self.root).items() if not is_generated(path)}
        # Originals are large and never change, so those that are there are left alone.
        originals = listed.keys() & self.state.sources.keys()
        unread = listed.keys() - self.views.keys() - originals
        new = sorted(path for path in unread if layout.is_safe(path) and self.can_have_view(path))
        contents = self.store.each(lambda path: self.store.read(f"{self.root}/{path}", listed[path]), new)
        for path, data in zip(new, contents, strict=True):
            if data and blob_id(data) == self.state.blob(path):
                self._note_view(path, data)
        # Where the listing differs from the journal it may just be stale, so those are read by name.
        self.look_at(filter(layout.is_safe, {*new, *self.state.blobs()} - originals))

    def can_have_view(self, path: str) -> bool:
        """On a disk that folds names, only the first of two files whose names differ in case has a view."""
        return not self._folds_names or self._first_spellings.get(folded(path), path) == path

    def is_view_of_namesake(self, path: str, blob: str) -> bool:
        """Whether a disk that folds names gave, for this path, a version of a file with another spelling."""
        if not self._folds_names:
            return False
        return any(folded(other) == folded(path) and self.state.has_held(other, blob) for other in self.state.files)

    def record(self, *facts: Fact, op: str = "") -> None:
        """Append one event."""
        if not facts:
            return
        agent, model = self.context.settings.agent, self.context.settings.model
        if erasers := self.journal.erasers:
            agent, model = erased_text(erasers, agent), erased_text(erasers, model)
            facts = self._without_redacted_texts(facts)
        admitted = self.context.guard.admit(self.journal, facts, f"{agent}\n{model}")
        if self.context.post and not op:  # Any server can then tell from the journal that the post was recorded.
            op = self.context.post + os.urandom(8).hex()
        self.journal.append(agent, admitted, op, model)
        self.context.has_recorded = True
        self.state = fold(self.journal.events)
        self.refresh()

    def refresh(self) -> None:
        """Forget the snapshot, after a change to the journal or to this machine."""
        self.__dict__.pop("engagement", None)
        self.__dict__.pop("_first_spellings", None)
        self.rendered.clear()
        if repo := self.__dict__.get("repo"):
            self._tell_conventions(repo)

    def revision(
        self, path: str, data: bytes | None, origin: Origin = "author", replaces: tuple[str, ...] | None = None
    ) -> Revised:
        """A fact that makes `data` the file's content, by default in place of every version seen so far."""
        return Revised(
            path=path,
            later_fields=path == AUTHORED["plan"].path and self._has_later_fields(data or b""),
            blob=None if data is None else self.journal.blobs.stage(data),
            replaces=self.tips(path) if replaces is None else replaces,
            origin=origin,
            conflict=in_conflict(path, data),
        )

    def tips(self, path: str) -> tuple[str, ...]:
        """The keys of the file's versions that nothing replaces."""
        return tuple(self.state.files[path].tips) if path in self.state.files else ()

    def content(self, path: str) -> bytes | None:
        return self.blob(self.state.blob(path))

    def blob(self, blob: str | None) -> bytes | None:
        return self.journal.blobs.read(blob) if blob else None

    def text(self, path: str) -> str:
        return (self.content(path) or b"").decode(errors="replace")

    @cached_property
    def engagement(self) -> Engagement:
        texts = {}
        faults = [fault.message for fault in self.faults.values()]
        for name, document in AUTHORED.items():
            try:
                texts[name] = self.text(document.path)
            except Damaged as error:
                if (blob := self.state.blob(document.path)) and not self.offline:
                    self.journal.check_not_redacted(blob)
                texts[name] = ""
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
        words = vocabulary(self.state.platform)._replace(later_fields=self.state.plan_has_later_fields)
        return Engagement(
            self.slug, self.state, texts, words, local, self._earlier_text, outlines_of(texts, self.memory)
        )

    @property
    def memory(self) -> Memory:
        """Its key includes the start time, so that a new engagement inherits nothing from a deleted namesake."""
        history = self.state.history
        return Memory(f"{self.slug}-{digest(self.store.identity, history[0].at if history else '')[:12]}")

    @cached_property
    def repo(self) -> Repo | None:
        root = self.memory.get("repo")
        return self.repo_at(Path(root)) if root and Path(root, ".git").exists() else None

    def repo_at(self, root: Path) -> Repo:
        """A repo as this engagement uses it: on the work branch, and in the style that the survey found."""
        repo = Repo(root, self.slug)
        self._tell_conventions(repo)
        return repo

    @cached_property
    def mirror(self) -> Mirror:
        """The mirror near the working folder. If there is none, one in the repo is used rather than a second made."""
        near = Mirror.near(self.context.folder, self.slug)
        if near.exists() or not self.repo:
            return near
        inside = Mirror(self.repo.root / "fde" / self.slug)
        return inside if inside.is_recorded else near

    def is_behind(self, repo: Repo) -> bool:
        if self.state.branch and self.state.heads and repo.lacks_work_branch:
            return True
        new = {head.commit for head in self.state.heads}.difference(self.memory.get("landed").split())
        return not all(repo.contains(repo.recent_head, commit) for commit in new)

    def _without_redacted_texts(self, facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        rewriter = Rewriter(self.journal.erasers, self.journal.blobs.read)
        clean = tuple(rewriter.facts(facts))
        for data in rewriter.blobs.values():
            self.journal.blobs.stage(data)
        if clean != facts:
            self.context.warn_once(f"A text that was removed from '{self.slug}' came up again. It is stored as {MARK}.")
        return clean

    def _tell_conventions(self, repo: Repo) -> None:
        repo.work_on(self.state.branch or self.context.run_branch, self.state.base_branch)
        repo.surveyed_as_conventional = self.state.survey.commit_style.is_conventional if self.state.survey else None

    def _has_later_fields(self, plan: bytes) -> bool:
        """A plan that is put back, or only reformatted, keeps its approval. So it must keep its meaning too."""
        state, path, text = self.state, AUTHORED["plan"].path, plan.decode(errors="replace")
        if state.has_held(path, blob_id(plan)):
            return blob_id(plan) in state.later_fields
        if not uses_later_fields(text, vocabulary(state.platform)):
            return False
        present = state.blob(path)
        if present is None or state.plan_has_later_fields:
            return True
        return not reads_the_same(text, self._earlier_text(present))

    def _earlier_text(self, blob: str) -> str:
        """An old version that cannot be read only means that nothing can be shown to be the same as it."""
        try:
            return self.journal.blobs.read(blob).decode(errors="replace")
        except (Damaged, Unreachable):
            return ""

    def _own_tree(self) -> str | None:
        """A repo that has yet to receive the integration head holds old code, on which no gate may be judged."""
        repo = self.repo if self.state.phase in ("plan", "prototype", "build") else None
        return repo.code_tree(repo.recent_head) if repo and not self.is_behind(repo) else None

    def _read_store(self) -> None:
        """One round trip reads everything. The views are asked for by name, because a listing may be stale."""
        paths = [layout.card(self.slug), *(f"{self.root}/{path}" for path in DOCUMENT_PATHS)]
        calls: list[Callable[[], Any]] = [self.journal.listing, *(partial(self.store.read, path) for path in paths)]
        listing, self.card, *views = self.store.each(lambda call: call(), calls)
        for path, data in zip(DOCUMENT_PATHS, views, strict=True):
            self._note_view(path, data)
        self.journal.read(listing, state_file.heads(self.views[STATE_FILE] or b""))

    def _note_view(self, path: str, data: bytes | None) -> None:
        self.views[path] = data
        if data is not None:
            self.journal.blobs.remember(data)

    @cached_property
    def _folds_names(self) -> bool:
        return self.store.root is not None and folds_names(self.store.root / "fde")

    @cached_property
    def _first_spellings(self) -> dict[str, str]:
        """For each folded name, the document that has it, or else the file that had it first."""
        paths = [*DOCUMENT_PATHS, *filter(self.state.blob, self.state.files)]
        return {folded(path): path for path in reversed(paths)}
