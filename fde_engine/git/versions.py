"""Comparing the files of commits, and putting together a commit from the files of two."""

import os
from collections.abc import Iterable, Mapping

from fde_engine.git import commits
from fde_engine.git.command import git, try_git
from fde_engine.git.commits import TreeEntry
from fde_engine.git.index import removal_of, scratch_index
from fde_engine.git.repo import Repo

Files = Mapping[str, TreeEntry]


def files_of(repo: Repo, commit: str) -> Files:
    return commits.files_in(repo.root, commits.tree_of(repo.root, commit))


def differing(old: Files, new: Files) -> set[str]:
    return {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}


def renames(repo: Repo, old: str, new: str) -> dict[str, str]:
    """The new path of each file that git takes to have been renamed."""
    flags = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=R")
    fields = os.fsdecode(try_git(repo.root, "diff-tree", *flags, old, new).stdout).split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def content(repo: Repo, entry: TreeEntry | None) -> bytes | None:
    return try_git(repo.root, "cat-file", "blob", entry.id).stdout if entry else None


def stored(repo: Repo, data: bytes | None) -> TreeEntry | None:
    return None if data is None else TreeEntry("100644", git(repo.root, "hash-object", "-w", "--stdin", stdin=data))


def commit_with(repo: Repo, commit: str, changes: Mapping[str, TreeEntry | None]) -> str:
    """A commit on no branch, like this one but for the changes. None removes a file."""
    files = files_of(repo, commit)
    entries = {path: entry or removal_of(files[path]) for path, entry in changes.items() if entry != files.get(path)}
    if not entries:
        return commit
    with scratch_index(repo.root, commit) as index:
        return repo.commit(index.tree_with(entries), [commit], "Compare with other tests")


def empty_commit(repo: Repo) -> str:
    return repo.commit(git(repo.root, "mktree"), [], "Before any code")


def diff(repo: Repo, old: str, new: str, paths: Iterable[str]) -> str:
    flags = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")
    return try_git(repo.root, "--literal-pathspecs", "diff", *flags, old, new, "--", *paths).stdout.decode(
        errors="replace"
    )
