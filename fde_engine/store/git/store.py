"""A store in one ref of a git repo. A batch reads from one fetch, and is saved whole, by one push, or not at all."""

import random
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from fde_engine.errors import FdeError, Unreachable
from fde_engine.hashing import digest
from fde_engine.store.batching import Batching, Overtaken, Settle
from fde_engine.store.folder import FolderStore
from fde_engine.store.git import failures
from fde_engine.store.git.address import parse
from fde_engine.store.git.clone import Clone
from fde_engine.store.git.objects import Objects
from fde_engine.store.layout import JOURNALS
from fde_engine.store.protocol import Listing, R, T

# This file marks a ref as a store, so that no branch of code is ever written to or has its history dropped.
MARKER, FORMAT = ".fde-store", b"1\n"
RACING_SECONDS = 180
_TRIES_WITHOUT_A_WINNER = 4


@dataclass
class _Batch:
    tip: str | None = None  # None until it is fetched.
    changes: dict[str, bytes | None] = field(default_factory=dict)  # None deletes the file.
    settlers: dict[str, Settle] = field(default_factory=dict)
    afterwards: list[Callable[[], object]] = field(default_factory=list)


class _Thread(threading.local):
    batch: _Batch | None = None


class GitStore(Batching):
    root = None
    client = None

    def __init__(self, name: str, cache_root: Path) -> None:
        self._address = parse(name)
        self.name = self.identity = self._address.name
        self.cache = cache_root / "git" / "v1" / digest(self.identity)[:24]
        self._clone = Clone(self._address, self.cache)
        self._objects = Objects(self._clone.folder)
        self._thread = _Thread()

    def listing(self, folder: str) -> Listing:
        with self.batch() as batch:
            entries = self._objects.folder(self._tip(batch), folder)
            files = {name: entry.id for name, entry in entries.items() if not entry.is_folder}
            folders = {name for name, entry in entries.items() if entry.is_folder}
            prefix = f"{folder}/" if folder else ""
            emptied: set[str] = set()
            for path, data in batch.changes.items():
                if not path.startswith(prefix):
                    continue
                name, _, below = path.removeprefix(prefix).partition("/")
                if below:
                    (emptied if data is None else folders).add(name)
                elif data is None:
                    files.pop(name, None)
                else:
                    files[name] = ""
            folders -= {name for name in emptied if not any(self.listing(prefix + name))}
            return Listing({name: files[name] for name in sorted(files) if name[0] != "."}, sorted(folders))

    def read(self, path: str, version: str = "") -> bytes | None:
        with self.batch() as batch:
            if path in batch.changes:
                return batch.changes[path]
            is_in_journal = path.startswith(f"{JOURNALS}/")
            if batch.tip is None and (version or is_in_journal):
                # A version that was listed, or a file that is named by its hash, needs no fetch.
                known = self._objects.file_id(self._clone.last_tip, path)
                if known and version in ("", known):
                    return self._objects.content(known)
            found = self._objects.file_id(self._tip(batch), path)
            if not found and is_in_journal:  # The journal's cache may name what another process has just saved.
                found = self._objects.file_id(self._clone.last_tip, path)
            return self._objects.content(found) if found else None

    def write(self, path: str, data: bytes) -> None:
        with self.batch() as batch:
            self._tip(batch)
            batch.changes[path] = data

    def delete(self, path: str) -> None:
        with self.batch() as batch:
            if self._objects.file_id(self._tip(batch), path) or path in batch.changes:
                batch.changes[path] = None

    def drop_old_versions(self) -> str:
        with self.batch() as batch:
            if self._tip(batch) or batch.changes:
                self._save(batch, keep_history=False)
        return (
            "The git host keeps the dropped commits until it collects its garbage, and so may its backups, forks and"
            " mirrors. On a server of your own, run `git reflog expire --expire=now --all` and `git gc --prune=now` in"
            " the repo. Otherwise ask the host to purge them."
        )

    def clear_cache(self) -> None:
        """Old versions that the store's history still holds stay in the clone too."""
        self._fetch()
        self._clone.prune()

    @contextmanager
    def lock(self, name: str, wait: bool = True) -> Iterator[None]:
        """Keeps out this machine's other processes. Other machines are met at the push."""
        with FolderStore(self.cache).lock(name, wait), ExitStack() as stack:
            if wait:  # A lock that is not waited for lasts as long as a run, which must push as it goes.
                batch = stack.enter_context(self.batch())
                if not batch.changes:
                    batch.tip = None
            yield

    def each(self, call: Callable[[T], R], items: Iterable[T]) -> list[R]:
        with self.batch():
            return [call(item) for item in items]

    @contextmanager
    def batch(self) -> Iterator[_Batch]:
        if self._thread.batch:
            yield self._thread.batch
            return
        self._thread.batch = _Batch()
        try:
            yield self._thread.batch
        finally:
            try:
                self.save_now()
            finally:
                self._thread.batch = None

    def save_now(self) -> None:
        while (batch := self._thread.batch) and batch.changes:
            self._save(batch)

    def once_saved(self, call: Callable[[], object]) -> None:
        if (batch := self._thread.batch) and batch.changes:
            batch.afterwards.append(call)
        else:
            call()

    def if_overtaken(self, key: str, settle: Settle) -> None:
        if batch := self._thread.batch:
            batch.settlers.setdefault(key, settle)

    def _tip(self, batch: _Batch) -> str:
        if batch.tip is None:
            batch.tip = self._fetch()
        return batch.tip

    def _fetch(self) -> str:
        tip = self._clone.fetch()
        marker = self._objects.file_id(tip, MARKER)
        if tip and not marker:
            message = f"{self._address.ref} of {self._address.url} holds something other than a store."
            raise FdeError("bad-setting", message, "After #, name a branch that does not exist yet.")
        if tip and self._objects.content(marker) != FORMAT:
            raise FdeError("bad-setting", f"{self.name} belongs to a newer fde-engine.", "Upgrade fde-engine.")
        return tip

    def _save(self, batch: _Batch, keep_history: bool = True) -> None:
        try:
            self._push(batch, keep_history)
        finally:
            afterwards = batch.afterwards
            batch.changes, batch.settlers, batch.afterwards = {}, {}, []
        for call in afterwards:
            call()

    def _push(self, batch: _Batch, keep_history: bool) -> None:
        deadline, tries_here = time.monotonic() + RACING_SECONDS, 0
        while time.monotonic() < deadline:
            started, tip = time.monotonic(), self._tip(batch)
            commit, said = self._clone.push(tip, batch.changes | {MARKER: FORMAT}, keep_history)
            if not said:
                batch.tip = commit
                if not tip:
                    self._fetch()  # A host that takes the ref and then hides it must be found out now.
                return
            if failures.is_contended(said):
                time.sleep(random.uniform(0, min(4 * (time.monotonic() - started), 5)))
            try:
                batch.tip = self._fetch()
            except FdeError as error:
                raise Unreachable(f"The push was not confirmed, and may have landed. {error}", error.remedy) from None
            if self._clone.descends(batch.tip, commit):  # Only the host's answer was lost.
                return
            if batch.tip != tip:
                tries_here = 0
                self._settle(batch, tip, keep_history)
                continue
            tries_here += 1
            if not failures.is_contended(said) or tries_here == _TRIES_WITHOUT_A_WINNER:
                raise failures.of_push(self._address, said)
        message = f"Other writers kept {self.name} busy for {RACING_SECONDS} s, so this was not saved."
        raise Unreachable(message, "Try again.")

    def _settle(self, batch: _Batch, earlier: str, keep_history: bool) -> None:
        """Carry the batch over to the new tip. On either side of a removal, that could bring the text back."""
        tip = self._tip(batch)
        if not self._clone.descends(tip, earlier) or (batch.changes and not keep_history):
            raise Overtaken(self.name)
        changed = self._clone.changed(earlier, tip)
        for settle in list(batch.settlers.values()):
            settle(changed)
