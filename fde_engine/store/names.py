"""Names that differ only in case or in Unicode normalisation. The disks of macOS and Windows take them for one."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path


def folded(path: str) -> str:
    """What all the spellings of one name have in common."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", path).casefold())


def clashes(paths: Iterable[str]) -> list[list[str]]:
    """The groups of paths that fold to one name, each in the order given."""
    groups = defaultdict(list)
    for path in dict.fromkeys(paths):
        groups[folded(path)].append(path)
    return [group for group in groups.values() if len(group) > 1]


def folds_names(folder: Path) -> bool:
    """Whether the disk finds this folder under a spelling that its parent does not list."""
    other = folder.with_name(folder.name.swapcase())
    return other.exists() and other.name not in _names_in(folder.parent)


def spelling_on_disk(root: Path, path: str) -> str:
    """The path of an existing file below `root`, as the disk lists it."""
    parts: list[str] = []
    for part in path.split("/"):
        names = _names_in(root.joinpath(*parts))
        others = (name for name in names if folded(name) == folded(part))
        parts.append(part if part in names else next(others, part))
    return "/".join(parts)


def _names_in(folder: Path) -> list[str]:
    return [entry.name for entry in os.scandir(folder)]
