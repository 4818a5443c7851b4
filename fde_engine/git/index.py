"""Making trees in an index file of the engine's own, so that the index of the user or the worker is left alone."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from fde_engine.git.command import git, nul_joined, setting
from fde_engine.git.commits import TreeEntry


class ScratchIndex:
    def __init__(self, checkout: Path, file: Path) -> None:
        self.checkout = checkout
        self.file = file

    def git(self, *arguments: str, stdin: bytes = b"") -> str:
        # The repo may be on a disk without executable bits, but the engine's checkouts are not on that disk.
        variables = {"GIT_INDEX_FILE": str(self.file), **setting("core.fileMode", "true")}
        return git(self.checkout, *arguments, stdin=stdin, variables=variables)

    @contextmanager
    def copy(self) -> Iterator["ScratchIndex"]:
        with tempfile.TemporaryDirectory() as folder:
            yield ScratchIndex(self.checkout, shutil.copyfile(self.file, Path(folder, "index")))

    def tree_with(self, changes: Mapping[str, TreeEntry]) -> str:
        """Apply the changes to this index, and return its tree."""
        self.git("update-index", "-z", "--index-info", stdin=index_info(changes))
        return self.git("write-tree")


@contextmanager
def scratch_index(checkout: Path, tree: str) -> Iterator[ScratchIndex]:
    with tempfile.TemporaryDirectory() as folder:
        index = ScratchIndex(checkout, Path(folder, "index"))
        index.git("read-tree", tree)
        yield index


def removal_of(entry: TreeEntry) -> TreeEntry:
    """The change that takes a file out of an index. Git reads a mode of 0 that way."""
    return TreeEntry("0", entry.id)


def index_info(changes: Mapping[str, TreeEntry]) -> bytes:
    """The input of `git update-index -z --index-info`."""
    return nul_joined(f"{entry.mode} {entry.id}\t{path}" for path, entry in sorted(changes.items()))
