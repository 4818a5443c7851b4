"""Folders for one task each, in the cache. Those of a killed process are swept by the next run."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fde_engine.git import worktree
from fde_engine.git.repo import Repo
from fde_engine.settings import FOLDERS

CODE = "code"


@contextmanager
def scratch(key: str, at: Path | None = None) -> Iterator[Path]:
    folder = at or _root(key) / f"{os.getpid()}-{os.urandom(4).hex()}"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(key: str, repo: Repo | None) -> None:
    for folder in _folders(key):
        if _has_live_owner(folder):
            continue
        if repo:
            worktree.remove(repo, folder / CODE)
        shutil.rmtree(folder, ignore_errors=True)


def is_in_use(key: str) -> bool:
    return any(_has_live_owner(folder) for folder in _folders(key))


def _root(key: str) -> Path:
    return FOLDERS.user_cache_path / "tasks" / key


def _folders(key: str) -> list[Path]:
    """Each is named after the process that made it."""
    return list(_root(key).glob("[0-9]*-*"))


def _has_live_owner(folder: Path) -> bool:
    """A process of another user's does not count. It has only been given the id of one that ended."""
    process_id = int(folder.name.partition("-")[0])
    try:
        os.kill(process_id, 0)
    except (ProcessLookupError, PermissionError):
        return False
    return True
