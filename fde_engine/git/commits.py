"""What cannot change about a commit: its tree, its files and its ancestors. A process asks git for each only once.

Commits and trees are named here by their full ids, never by a name such as HEAD, which can move.
"""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from fde_engine.git.command import ask, git, nul_split

HashKind = Literal["sha1", "sha256"]


class TreeEntry(NamedTuple):
    """One version of a file."""

    mode: str
    id: str


_trees: dict[str, str] = {}  # By commit.
_first_parents: dict[str, str] = {}
_ancestry: set[tuple[Path, str, str]] = set()  # A repo, a commit in it, and an ancestor of that commit.


def hash_kind(commit: str) -> HashKind:
    return "sha256" if len(commit) == 64 else "sha1"


def note(root: Path, commit: str, tree: str, parents: list[str]) -> None:
    """Keep what is known of a commit that was just made or read, so that git need not be asked."""
    _trees[commit] = tree
    _ancestry.update((root, commit, parent) for parent in parents)
    if parents:
        _first_parents[commit] = parents[0]


def first_parent(commit: str) -> str:
    """The first parent of a commit that this process made, and nothing for any other."""
    return _first_parents.get(commit, "")


def tree_of(root: Path, commit: str) -> str:
    if commit not in _trees:
        _trees[commit] = git(root, "rev-parse", "--verify", f"{commit}^{{tree}}")
    return _trees[commit]


@lru_cache(maxsize=4)  # The listing of a large repo is large, and only the newest few are wanted again.
def files_in(root: Path, tree: str) -> Mapping[str, TreeEntry]:
    files = {}
    for line in nul_split(git(root, "ls-tree", "-r", "-z", tree)):
        description, _, path = line.partition("\t")
        mode, _, object_id = description.split()
        files[path] = TreeEntry(mode, object_id)
    return files


def descends_from(root: Path, commit: str, ancestor: str) -> bool:
    """Whether one commit is in the history of a different one.

    Only a yes is kept, because git also says no when the repo has yet to receive one of the two.
    """
    if (root, commit, ancestor) in _ancestry:
        return True
    if (root, ancestor, commit) in _ancestry:
        return False
    if ask(root, "merge-base", "--is-ancestor", ancestor, commit) is None:
        return False
    _ancestry.add((root, commit, ancestor))
    return True
