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
    folder = at or FOLDERS.user_cache_path / "tasks" / key / f"{os.getpid()}-{os.urandom(4).hex()}"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(key: str, repo: Repo | None) -> None:
    for folder in (FOLDERS.user_cache_path / "tasks" / key).glob("[0-9]*-*"):
        if _is_running(int(folder.name.partition("-")[0])):
            continue
        if repo:
            worktree.remove(repo, folder / CODE)
        shutil.rmtree(folder, ignore_errors=True)


def is_in_use(key: str) -> bool:
    folders = (FOLDERS.user_cache_path / "tasks" / key).glob("[0-9]*-*")
    return any(_is_running(int(folder.name.partition("-")[0])) for folder in folders)


def _is_running(process_id: int) -> bool:
    """A process of another user's does not count. It has only been given the id of one that ended."""
    try:
        os.kill(process_id, 0)
    except (ProcessLookupError, PermissionError):
        return False
    return True
