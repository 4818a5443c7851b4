"""Three-way merging of one file. Where edits overlap, both are kept."""

import re
import tempfile
from pathlib import Path, PurePosixPath

from fde_engine.documents.catalog import DOCUMENT_PATHS
from fde_engine.documents.conflicted_copies import original_of
from fde_engine.errors import FdeError
from fde_engine.git.command import try_git
from fde_engine.hashing import blob_id

_LABELS = ("one edit", "before both", "another edit")
_OWN_MARKER = re.compile(rb"^(<{7} one edit|>{7} another edit)\r?$", re.M)
_ANY_MARKER = re.compile(rb"^(<{7}( .*)?|>{7} .*)\r?$", re.M)
_CONFLICT = re.compile(
    r"^<{7}.*\n(?P<ours>(?:(?!<{7}|\|{7}|={7}\n).*\n)*+)"
    r"(?:(?!<{7}|={7}\n).*\n)*+"  # What both began from, which some merges show.
    r"={7}\n(?P<theirs>(?:(?!<{7}|>{7}).*\n)*+)>{7}.*\n?",
    re.M,
)


def merge(path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> dict[str, bytes | None]:
    """The files that result, by path. None is a file that does not exist.

    An edit wins over a deletion. Overlapping text stands between conflict markers. A file that is not UTF-8
    keeps `theirs`, with `ours` beside it.
    """
    if ours in (base, theirs):
        return {path: theirs}
    if theirs is None or theirs == base:
        return {path: ours}
    if ours is None:
        return {path: theirs}
    if not all(map(_is_utf8_text, (ours, base or b"", theirs))):
        name = PurePosixPath(path)
        beside = name.with_stem(f"{name.stem}.conflict-{blob_id(ours)[:8]}")
        return {path: theirs, str(beside): ours}
    merged = _merge_lines(path, base or b"", ours, theirs)
    return {path: merged.replace(b"\n", b"\r\n") if b"\r\n" in theirs else merged}


def in_conflict(path: str, data: bytes | None) -> bool:
    """Whether a file holds two edits between markers, or is itself one of two versions of another file.

    In a document, markers with any labels count. Another file may be a patch or a text about git, so there only
    the engine's own do.
    """
    if data is None:
        return False
    if path in DOCUMENT_PATHS:
        return has_markers(data)
    is_second_version = re.search(r"\.conflict-[0-9a-f]{8}(\.[^/]*)?$", path) or original_of(path)
    return bool(is_second_version or _OWN_MARKER.search(data))


def has_markers(data: bytes) -> bool:
    return _ANY_MARKER.search(data) is not None


def sides(text: str) -> tuple[str, str]:
    """The text with the first side of each conflict taken, and with the second."""
    return _CONFLICT.sub(r"\g<ours>", text), _CONFLICT.sub(r"\g<theirs>", text)


def _is_utf8_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="replace").encode() == data


def _merge_lines(path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for label, version in zip(_LABELS, (ours, base, theirs), strict=True):
            # An editor that changed the line ends, or dropped the last one, has not edited those lines.
            lines = version.replace(b"\r\n", b"\n")
            if lines and not lines.endswith(b"\n"):
                lines += b"\n"
            Path(folder, label).write_bytes(lines)
        done = try_git(Path(folder), "-c", "merge.conflictStyle=merge", "merge-file", "--stdout", *_LABELS)
    if not 0 <= done.returncode <= 127:  # Up to 127, the exit code counts the conflicts.
        cause = done.stderr.decode(errors="replace").strip()
        raise FdeError("git", f"Cannot merge {path}: {cause}", "Move your copy aside, pull, and redo the edit.")
    return done.stdout
