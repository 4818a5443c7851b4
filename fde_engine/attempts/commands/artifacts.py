"""The files that a command leaves in FDE_ARTIFACTS, to be kept as evidence."""

import os
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fde_engine import limits
from fde_engine.attempts.commands.variables import without_private_values
from fde_engine.engagement.facts import Artifact
from fde_engine.secret_patterns import Secret
from fde_engine.session.session import Session
from fde_engine.store.names import folded
from fde_engine.text import printable, well_formed

_MOST_NOTES = 10
_LONGEST_NAME = 60  # Characters. Even at four bytes each, that fits the 255 bytes which disks allow.


class Collected(NamedTuple):
    files: tuple[tuple[str, bytes], ...]
    notes: list[str]  # Why each of the others was left out.


def collect(session: Session, folder: Path) -> Collected:
    """A file that cannot be kept is named, and does not fail its command.

    Links are not followed, because the engine can read what a confined command cannot.
    """
    if folder.is_symlink() or folder.parent.is_symlink():
        return Collected((), ["[No file was kept: a link has taken the place of FDE_ARTIFACTS]"])
    files: list[tuple[str, bytes]] = []
    notes = []
    for path in _entries(folder):
        name = without_private_values(session.engagement, path.relative_to(folder).as_posix())
        name = well_formed(printable(name))
        reason = _not_a_plain_file(path) or _over_a_limit(path.stat().st_size, files)
        if not reason:
            data = path.read_bytes()
            reason = _holds_a_secret(session, name, data)
        if reason:
            notes.append(f"[{name} was not kept: {reason}]")
        else:
            files.append((name, data))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"[{len(notes) - _MOST_NOTES} more were not kept]"]
    return Collected(tuple(files), notes)


def _entries(folder: Path) -> list[Path]:
    """Everything below the folder that is not itself a folder."""
    found = []
    for parent, folders, files in os.walk(folder):
        found += [Path(parent, name) for name in files]
        found += [Path(parent, name) for name in folders if Path(parent, name).is_symlink()]
    return sorted(found)


def _not_a_plain_file(path: Path) -> str:
    if path.is_symlink():
        return "it is a link"
    if not (path.is_file() and os.access(path, os.R_OK)):
        return "it is not a file that can be read"
    return ""


def _over_a_limit(size: int, kept: list[tuple[str, bytes]]) -> str:
    if size > limits.ARTIFACT_BYTES:
        return f"it is over the limit of {limits.ARTIFACT_BYTES:,} bytes for one file"
    if size + sum(len(data) for _, data in kept) > limits.ARTIFACTS_BYTES:
        return f"the files together are over the limit of {limits.ARTIFACTS_BYTES:,} bytes"
    if len(kept) == limits.ARTIFACT_FILES:
        return f"there are more than {limits.ARTIFACT_FILES} files"
    return ""


def _holds_a_secret(session: Session, name: str, data: bytes) -> str:
    text = os.fsdecode(data)  # This is how the environment's values were decoded.
    if without_private_values(session.engagement, text) != text:
        return "it holds the value of a variable that the plan names in Env"
    try:
        session.context.guard.check_file(name, data, lambda: None)
    except Secret:
        return "it looks like it holds a secret"
    return ""


def safe_names(artifacts: tuple[Artifact, ...]) -> dict[Artifact, PurePosixPath]:
    """Relative paths with no hidden part, which differ even on a disk that ignores case."""
    names: dict[Artifact, PurePosixPath] = {}
    taken = set()
    for number, artifact in enumerate(artifacts, 1):
        parts = [re.sub(r"^\.|[^\w .,()+=@-]", "_", part[-_LONGEST_NAME:]) for part in artifact.name.split("/") if part]
        name = PurePosixPath(*parts or ["file"])
        while folded(str(name)) in taken:
            name = name.with_stem(f"{name.stem}.{number}")
        taken.add(folded(str(name)))
        names[artifact] = name
    return names
