"""Slots: numbered places in the cache, for the checkouts whose set-up may be reused.

A virtual environment and much else works only at the path where it was made, so that path must come round again.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from fde_engine.git import worktree
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE
from fde_engine.session.session import Session
from fde_engine.settings import FOLDERS

KEPT_FOR = timedelta(days=14)  # After its last use.


@contextmanager
def free_slot(session: Session, repo: Repo) -> Iterator[Path]:
    """The first slot that nobody holds, with no task's folder in it."""
    own = FOLDERS.user_cache_path / "set-up" / session.memory.key
    _sweep(own, repo)
    for number in count(1):
        slot = own / str(number)
        with _held(slot) as is_ours:
            if is_ours and _clear(slot, repo):
                slot.mkdir(exist_ok=True)
                os.utime(slot)
                yield slot
                return


def task_root(slot: Path) -> Path:
    return slot / "task"


@contextmanager
def _held(slot: Path) -> Iterator[bool]:
    lock = FileLock(slot.with_suffix(".lock"))
    with suppress(Timeout):
        lock.acquire(timeout=0)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def _sweep(own: Path, repo: Repo) -> None:
    """Remove the slots of any engagement that have long been unused, and what killed runs left in this one's."""
    for slot in own.parent.glob("*/*[0-9]"):
        with suppress(OSError):
            is_old = time.time() - slot.stat().st_mtime > KEPT_FOR.total_seconds()
            has_task = slot.parent == own and task_root(slot).exists()
            if not (is_old or has_task):
                continue
            with _held(slot) as is_ours:
                if is_ours and has_task:
                    _clear(slot, repo)
                if is_ours and is_old:
                    remove(slot)


def _clear(slot: Path, repo: Repo) -> bool:
    """Remove a task's folder that was left, and say whether it is gone. A container may have left files as root."""
    if os.path.lexists(task_root(slot)):
        worktree.remove(repo, task_root(slot) / CODE)
        with suppress(OSError):
            remove(task_root(slot))
    return not os.path.lexists(task_root(slot))


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def remove(path: Path) -> None:
    """Remove a file, a link or a folder, even one that a tool such as Go made read-only."""
    if not is_folder(path):
        path.unlink(missing_ok=True)
        return
    path.chmod(0o700)
    for parent, names, _ in os.walk(path):
        for folder in filter(is_folder, (Path(parent, name) for name in names)):
            folder.chmod(0o700)
    shutil.rmtree(path)
