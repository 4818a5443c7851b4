"""Keeping the files that a set-up step made, so that it runs again only when its command or its Inputs change.

A virtual environment and much else works only at the path where it was made. So a checkout whose set-up may be reused
is made in one of a few numbered slots, and each slot keeps its own copy. A copy is taken as soon as the step ends,
before any worker or check has touched the folder.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from fde_engine.attempts.confinement import is_sandboxed
from fde_engine.documents.items import Item
from fde_engine.documents.paths import matching
from fde_engine.git import commits, worktree
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE
from fde_engine.hashing import digest
from fde_engine.session.session import Session
from fde_engine.settings import FOLDERS

_FORMAT = 1  # It is part of every key, so a copy in another format is simply not used.

Listing = dict[str, tuple[int, int, int]]  # By path in the task's folder: the mode, size and time of change.


@contextmanager
def free_slot(session: Session, repo: Repo) -> Iterator[Path]:
    for number in count(1):
        slot = FOLDERS.user_cache_path / "set-up" / session.memory.key / str(number)
        lock = FileLock(slot / "lock")
        with suppress(Timeout):
            lock.acquire(timeout=0)
            break
    try:
        if task_root(slot).exists():  # A killed process left it.
            worktree.remove(repo, task_root(slot) / CODE)
            shutil.rmtree(task_root(slot))
        yield slot
    finally:
        lock.release()


def task_root(slot: Path) -> Path:
    return slot / "task"


class KeptSetUp:
    def __init__(self, session: Session, repo: Repo, slot: Path, commit: str, history: str) -> None:
        """Only a copy that was made on `history` or an ancestor is used, so never one from code that was refused."""
        self._repo = repo
        self._slot = slot
        self._root = task_root(slot)
        self._commit = commit
        self._history = history
        self._files = commits.files_in(repo.root, commits.tree_of(repo.root, commit))
        self._keys: dict[str, str] = {}
        key = digest(_FORMAT, is_sandboxed(session), os.environ.get("PATH"))
        for step in session.engagement.items("S"):  # A step may build on those before it, so its key holds theirs.
            inputs = {path: self._files[path] for path in matching(self._files, step.inputs)}
            values = [os.environ.get(name) for name in step.env]
            key = self._keys[step.id] = digest(key, step.command, step.inputs, inputs, values)

    def restore(self, step: Item) -> bool:
        """Put back what the step made, and say whether there was a copy to use."""
        copy = self._slot / step.id
        try:
            record = json.loads((copy / "record.json").read_text())
        except (OSError, ValueError):
            return False
        if record["key"] != self._keys[step.id] or not self._repo.contains(self._history, record["commit"]):
            return False
        paths = record["removed"] + record["written"]
        if self._touches_code(step, paths) or self._leads_through_link(paths):
            return False
        for path in record["removed"]:
            _remove(self._root / path)
        _copy(record["written"], copy / "files", self._root)
        return True

    def listing(self) -> Listing:
        found = {}
        for parent, folders, files in os.walk(self._root):
            for name in folders + files:
                path = Path(parent, name)
                status = path.lstat()
                is_folder = name in folders and not path.is_symlink()
                found[str(path.relative_to(self._root))] = (
                    (status.st_mode, 0, 0) if is_folder else (status.st_mode, status.st_size, status.st_ctime_ns)
                )
        return found

    def keep(self, step: Item, before: Listing) -> None:
        if self._commit != self._history:
            return  # It is a commit that was put together for one comparison.
        after = self.listing()
        written = sorted(path for path in after if after[path] != before.get(path))
        removed = sorted(before.keys() - after.keys())
        if self._touches_code(step, written + removed):
            return
        copy = self._slot / step.id
        (copy / "record.json").unlink(missing_ok=True)
        shutil.rmtree(copy, ignore_errors=True)
        record = {"key": self._keys[step.id], "commit": self._commit, "written": written, "removed": removed}
        with suppress(OSError):  # Without its record the copy is not used, and the step runs again.
            (copy / "files").mkdir(parents=True)
            _copy(written, self._root, copy / "files")
            (copy / "record.json").write_text(json.dumps(record))

    def _touches_code(self, step: Item, paths: list[str]) -> bool:
        """A copy must not put an old version in place of a committed file. The step's Inputs have not changed."""
        committed = {
            path.removeprefix(f"{CODE}/") for path in paths if path.startswith(f"{CODE}/")
        } & self._files.keys()
        return bool(committed - matching(committed, step.inputs))

    def _leads_through_link(self, paths: list[str]) -> bool:
        """New code may have a link where a folder was, and the engine would then write wherever that leads."""
        folders = {folder for path in {Path(path).parent for path in paths} for folder in (path, *path.parents)}
        return any((self._root / folder).is_symlink() for folder in folders)


def _copy(paths: list[str], source: Path, target: Path) -> None:
    for path in paths:
        old, new = source / path, target / path
        if old.is_dir() and not old.is_symlink():
            new.mkdir(parents=True, exist_ok=True)
            continue
        new.parent.mkdir(parents=True, exist_ok=True)
        _remove(new)
        shutil.copy2(old, new, follow_symlinks=False)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
