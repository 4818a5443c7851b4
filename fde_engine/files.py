"""Local files: finding one that was named with `~`, writing one whole or not at all, and removing one."""

import os
from contextlib import suppress
from itertools import takewhile
from pathlib import Path


def write_atomically(path: Path, data: bytes, durable: bool = False, permissions: int = 0) -> None:
    """Readers see the old content or the new. With `durable`, the new also survives a power cut.

    The file gets `permissions` on top of those that it has, or that the umask gives.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            given = os.fstat(file.fileno()).st_mode
            wanted = (path.stat().st_mode if path.exists() else given) | permissions
            if wanted != given:
                os.fchmod(file.fileno(), wanted)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    if durable:
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def with_home(path: str | Path) -> Path:
    """As in a shell, a `~name` that is nobody's stays as it is. `Path.expanduser` would raise over it."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def remove(path: Path, root: Path) -> None:
    """Remove a file, and its folder if that leaves it empty, so that a file can later take the folder's name."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in takewhile(lambda folder: folder != root, path.parents):
            folder.rmdir()
