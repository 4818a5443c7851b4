"""What the paths in a field such as Changes or Inputs stand for."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase


def matching(paths: Iterable[str], patterns: Sequence[str]) -> set[str]:
    """The paths that the patterns name. A pattern is a file or a folder, in which * stands for anything, even a /."""
    spellings = {spelling for pattern in patterns for spelling in (pattern, pattern.replace("**/", ""))}
    return {path for path in paths if any(_matches(path, spelling) for spelling in spellings)}


def _matches(path: str, pattern: str) -> bool:
    if pattern == "." or f"{path}/".startswith(f"{pattern}/"):
        return True
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
