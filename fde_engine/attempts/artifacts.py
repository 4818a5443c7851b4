"""The files that a command leaves in FDE_ARTIFACTS, to be kept as evidence."""

import os
from pathlib import Path
from typing import NamedTuple

from fde_engine import limits
from fde_engine.secrets_guard import Secret
from fde_engine.session.guard import Guard
from fde_engine.text import printable, well_formed


class Collected(NamedTuple):
    files: tuple[tuple[str, bytes], ...]
    notes: list[str]  # Why each of the others was left out.


def collect(folder: Path, guard: Guard, private_values: list[str]) -> Collected:
    """A file that cannot be kept is named, and does not fail its command."""
    files: list[tuple[str, bytes]] = []
    notes = []
    for path in _plain_files(folder):
        name = well_formed(printable(path.relative_to(folder).as_posix()))
        reason = _over_a_limit(path.stat().st_size, files)
        if not reason:
            data = path.read_bytes()
            reason = _holds_a_secret(name, data, guard, private_values)
        if reason:
            notes.append(f"[{name} was not kept: {reason}]")
        else:
            files.append((name, data))
    return Collected(tuple(files), notes[: limits.ARTIFACT_FILES])


def _plain_files(folder: Path) -> list[Path]:
    """Links are not followed, because the engine can read what a confined command cannot."""
    if folder.is_symlink() or folder.parent.is_symlink():
        return []
    paths = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
    return sorted(path for path in paths if not path.is_symlink() and path.is_file() and os.access(path, os.R_OK))


def _over_a_limit(size: int, kept: list[tuple[str, bytes]]) -> str:
    if size > limits.ARTIFACT_BYTES:
        return f"it is over the limit of {limits.ARTIFACT_BYTES:,} bytes for one file"
    if size + sum(len(data) for _, data in kept) > limits.ARTIFACTS_BYTES:
        return f"the files together are over the limit of {limits.ARTIFACTS_BYTES:,} bytes"
    if len(kept) == limits.ARTIFACT_FILES:
        return f"there are more than {limits.ARTIFACT_FILES} files"
    return ""


def _holds_a_secret(name: str, data: bytes, guard: Guard, private_values: list[str]) -> str:
    if any(os.fsencode(value) in data for value in private_values):
        return "it holds the value of a variable that the plan names in Env"
    try:
        guard.check_file(name, data, lambda: None)
    except Secret:
        return "it looks like it holds a secret"
    return ""
