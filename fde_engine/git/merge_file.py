"""Three-way merging of one file. Where edits overlap, both are kept."""

import re
import tempfile
from pathlib import Path, PurePosixPath

from fde_engine.errors import FdeError
from fde_engine.git.command import try_git
from fde_engine.hashing import blob_id

_LABELS = ("one edit", "before both", "another edit")


def merge(path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> dict[str, bytes | None]:
    """The files that result, by path. None is a file that does not exist.

    An edit wins over a deletion. Overlapping text stands between conflict markers. A file that is not UTF-8
    keeps `theirs`, with `ours` beside it.
    """
    if ours in (base, theirs):
        return {path: theirs}
    if theirs in (base, None):
        return {path: ours}
    if ours is None:
        return {path: theirs}
    versions = [ours, base or b"", theirs or b""]
    if any(b"\0" in version or version.decode(errors="replace").encode() != version for version in versions):
        name = PurePosixPath(path)
        return {path: theirs, str(name.with_stem(f"{name.stem}.conflict-{blob_id(ours)[:8]}")): ours}
    with tempfile.TemporaryDirectory() as folder:
        for label, version in zip(_LABELS, versions, strict=True):
            # An editor that changed the line ends, or the last one, has not edited those lines.
            lines = version.replace(b"\r\n", b"\n")
            Path(folder, label).write_bytes(lines.removesuffix(b"\n") + b"\n" if lines else b"")
        done = try_git(Path(folder), "-c", "merge.conflictStyle=merge", "merge-file", "--stdout", *_LABELS)
    if not 0 <= done.returncode <= 127:
        cause = done.stderr.decode(errors="replace").strip()
        raise FdeError("git", f"Cannot merge {path}: {cause}", "Move your copy aside, pull, and redo the edit.")
    return {path: done.stdout.replace(b"\n", b"\r\n") if b"\r\n" in versions[2] else done.stdout}


def in_conflict(path: str, data: bytes | None) -> bool:
    if data is None:
        return False
    marked = re.search(rf"^(<{{7}} {_LABELS[0]}|>{{7}} {_LABELS[2]})\r?$".encode(), data, re.M)
    return bool(marked or re.search(r"\.conflict-[0-9a-f]{8}(\.[^/]*)?$", path))
