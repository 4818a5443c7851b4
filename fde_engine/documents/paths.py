"""What the paths in a field such as Changes or Inputs stand for."""

from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from posixpath import normpath


def matching(paths: Iterable[str], patterns: Sequence[str]) -> set[str]:
    """The paths that the patterns name. A pattern is a file or a folder, in which * stands for anything, even a /."""
    spellings = {spelling for pattern in patterns for spelling in (pattern, pattern.replace("**/", ""))}
    return {path for path in paths if any(_matches(path, spelling) for spelling in spellings)}


def from_the_top(patterns: Iterable[str], workdir: str, files: Collection[str]) -> list[str]:
    """The plan's paths start in the workdir. One that names none of the files there starts at the repo's top."""
    if not workdir:
        return list(patterns)
    in_workdir = {pattern: normpath(f"{workdir}/{pattern}") for pattern in patterns}
    return [longer if matching(files, [longer]) else pattern for pattern, longer in in_workdir.items()]


def _matches(path: str, pattern: str) -> bool:
    if pattern == "." or f"{path}/".startswith(f"{pattern}/"):
        return True
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
