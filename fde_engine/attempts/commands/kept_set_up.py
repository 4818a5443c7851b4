"""Keeping the files that a set-up step made, so that it runs again only when its command or its Inputs change.

Each slot keeps its own copy. It is taken as soon as the step ends, before any worker or check has touched the folder.
"""

import json
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from fde_engine.attempts.commands.sandbox_choice import is_sandboxed
from fde_engine.attempts.commands.slots import is_folder, remove
from fde_engine.attempts.commands.variables import variables_read
from fde_engine.attempts.task_folder import TaskFolder
from fde_engine.documents.items import Item
from fde_engine.documents.paths import from_the_top, matching
from fde_engine.git import commits
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE
from fde_engine.hashing import digest
from fde_engine.session.session import Session

_FORMAT = 1  # It is part of every key, so a copy in another format is simply not used.

Listing = dict[str, tuple[int, int, int]]  # By path in the task's folder: the mode, size and time of change.


class KeptSetUp:
    def __init__(self, session: Session, repo: Repo, slot: Path, folder: TaskFolder, commit: str, history: str) -> None:
        """Only a copy that was made on `history` or an ancestor is used, so never one from code that was refused."""
        self._repo = repo
        self._copies = slot / "copies"
        self._root = folder.root
        self._commit = commit
        self._history = history
        self._files = commits.files_in(repo.root, commits.tree_of(repo.root, commit))
        self._workdir = session.state.workdir
        self._keys: dict[str, str] = {}
        key = digest(_FORMAT, is_sandboxed(session), os.environ.get("PATH"), self._workdir)
        for step in session.engagement.items("S"):  # A step may build on those before it, so its key holds theirs.
            inputs = {path: self._files[path] for path in self._inputs(step)}
            names = {*step.env, *variables_read(step.command)}
            values = {name: folder.environment.get(name) for name in sorted(names)}
            sources = (
                [session.state.blob(path) for path in sorted(session.state.sources)] if "FDE_SOURCES" in names else None
            )
            key = self._keys[step.id] = digest(key, step.command, step.inputs, inputs, values, sources)
        reusable = {step.id for step in session.engagement.items("S") if step.inputs}
        for copy in self._copies.glob("*"):
            if copy.name not in reusable:
                remove(copy)

    def restore(self, step: Item) -> bool:
        """Put back what the step made, and say whether there was a copy to use."""
        copy = self._copies / step.id
        try:
            record = json.loads((copy / "record.json").read_text())
        except (OSError, ValueError):
            return False
        if record["key"] != self._keys[step.id] or not self._repo.contains(self._history, record["commit"]):
            return False
        if record["listing"] != digest(_listing(copy / "files")):  # Something has changed the copy itself.
            return False
        paths = record["removed"] + record["written"]
        if self._touches_code(step, paths) or self._leads_through_link(paths):
            return False
        for path in record["removed"]:
            remove(self._root / path)
        _copy(record["written"], copy / "files", self._root)
        return True

    def listing(self) -> Listing:
        return _listing(self._root)

    def keep(self, step: Item, before: Listing) -> None:
        if self._commit != self._history:
            return  # It is a commit that was put together for one comparison.
        after = self.listing()
        written = sorted(path for path in after if after[path] != before.get(path))
        removed = sorted(before.keys() - after.keys())
        if self._touches_code(step, written + removed):
            return
        copy = self._copies / step.id
        record = {"key": self._keys[step.id], "commit": self._commit, "written": written, "removed": removed}
        with suppress(OSError):  # Without its record the copy is not used, and the step runs again.
            remove(copy)
            (copy / "files").mkdir(parents=True)
            _copy(written, self._root, copy / "files")
            record["listing"] = digest(_listing(copy / "files"))
            (copy / "record.json").write_text(json.dumps(record))

    def _touches_code(self, step: Item, paths: list[str]) -> bool:
        """A copy must not put an old version in place of a committed file. The step's Inputs have not changed."""
        committed = {
            path.removeprefix(f"{CODE}/") for path in paths if path.startswith(f"{CODE}/")
        } & self._files.keys()
        return bool(committed - self._inputs(step))

    def _inputs(self, step: Item) -> set[str]:
        return matching(self._files, from_the_top(step.inputs, self._workdir, self._files))

    def _leads_through_link(self, paths: list[str]) -> bool:
        """New code may have a link where a folder was, and the engine would then write wherever that leads."""
        folders = {folder for path in {Path(path).parent for path in paths} for folder in (path, *path.parents)}
        return any((self._root / folder).is_symlink() for folder in folders)


def _listing(root: Path) -> Listing:
    found = {}
    for parent, folders, files in os.walk(root):
        for name in folders + files:
            path = Path(parent, name)
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):  # Its size and time change with what it holds, which is listed anyway.
                found[str(path.relative_to(root))] = (status.st_mode, 0, 0)
            else:
                found[str(path.relative_to(root))] = (status.st_mode, status.st_size, status.st_ctime_ns)
    return dict(sorted(found.items()))


def _copy(paths: list[str], source: Path, target: Path) -> None:
    folders = []
    for path in paths:
        old, new = source / path, target / path
        new.parent.mkdir(parents=True, exist_ok=True)
        if not is_folder(old):
            remove(new)
            shutil.copy2(old, new, follow_symlinks=False)
            continue
        if not is_folder(new):
            remove(new)
            new.mkdir()
        folders.append(path)
    for path in reversed(folders):  # This comes last, since a folder may be read-only.
        shutil.copymode(source / path, target / path)
