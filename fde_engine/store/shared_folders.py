"""Letting several Unix users write to one folder store, whatever their umasks and their own groups.

Whoever may write to a folder may also write to what the engine makes in it.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path


def make_folder(folder: Path, root: Path) -> None:
    """Make a folder of the store, and any above it. The root is made as any other folder of this user's is."""
    if folder == root:
        folder.mkdir(parents=True, exist_ok=True)
    elif not folder.is_dir():
        make_folder(folder.parent, root)
        with suppress(FileExistsError):
            folder.mkdir()
            _share_as_its_parent(folder)


def file_permissions(folder: Path) -> int:
    """Those that a file in this folder needs, beyond what the umask gives."""
    return _shared_with(folder.stat().st_mode) & 0o066


def _share_as_its_parent(folder: Path) -> None:
    parent = folder.parent.stat()
    shared = _shared_with(parent.st_mode)
    if shared & stat.S_IRWXG:
        try:
            os.chown(folder, -1, parent.st_gid)
            shared |= stat.S_ISGID  # Files in it then belong to that group too.
        except OSError:  # This user is not in that group, and their own must not gain what it has.
            shared = shared if shared & stat.S_IRWXO else 0
    if shared:
        with suppress(OSError):  # Some network disks have no modes.
            folder.chmod(stat.S_IMODE(folder.stat().st_mode) | shared)


def _shared_with(mode: int) -> int:
    """A folder such as /tmp lets everyone write, but its sticky bit says that each keeps their own."""
    if mode & stat.S_IWOTH:
        return 0 if mode & stat.S_ISVTX else stat.S_IRWXG | stat.S_IRWXO
    return stat.S_IRWXG if mode & stat.S_IWGRP else 0
