"""Files in Git LFS. A commit holds only a pointer to each, which git swaps for the content where it can get that."""

from pathlib import Path

from fde_engine.git import versions
from fde_engine.git.command import nul_joined, nul_split
from fde_engine.git.index import scratch_index
from fde_engine.git.repo import Repo

_POINTER = b"version https://git-lfs.github.com/spec/"


def paths(repo: Repo, commit: str) -> list[str]:
    """The files that the commit's attributes give to LFS."""
    files = versions.files_of(repo, commit)
    if not any(path.endswith(".gitattributes") for path in files):
        return []
    with scratch_index(repo.root, commit) as index:
        listed = index.git("check-attr", "--cached", "-z", "--stdin", "filter", stdin=nul_joined(files))
    fields = nul_split(listed)
    return [path for path, value in zip(fields[::3], fields[2::3], strict=True) if value == "lfs"]


def still_pointers(repo: Repo, commit: str, folder: Path) -> list[str]:
    """The files of a checkout whose content git could not get."""
    attributes = [folder / path for path in versions.files_of(repo, commit) if path.endswith(".gitattributes")]
    if not any(b"filter=lfs" in file.read_bytes() for file in attributes if _is_plain_file(file)):
        return []
    return [path for path in paths(repo, commit) if is_pointer(folder / path)]


def _is_plain_file(file: Path) -> bool:
    return file.is_file() and not file.is_symlink()


def is_pointer(file: Path) -> bool:
    if not _is_plain_file(file):
        return False
    with file.open("rb") as opened:
        return opened.read(len(_POINTER)) == _POINTER
