"""A throw-away checkout, in which work is done or judged away from the user's files."""

import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from fde_engine.errors import FdeError
from fde_engine.git import commits
from fde_engine.git.command import ask, git, nul_joined, nul_split, setting, try_git
from fde_engine.git.commits import TreeEntry
from fde_engine.git.index import ScratchIndex, removal_of, scratch_index
from fde_engine.git.messages import Message
from fde_engine.git.repo import EXCLUDE_GENERATED, Repo
from fde_engine.secret_patterns import secret_name


class MergeConflict(FdeError):
    def __init__(self, commit: str, diff: str) -> None:
        message = f"Commit {commit[:10]} conflicts with the current code:\n{diff}"
        super().__init__("merge-conflict", message, f"Run `git merge {commit[:10]}`, resolve it and commit.")


class Worktree:
    def __init__(self, repo: Repo, folder: Path, base: str, clean_up: ExitStack) -> None:
        self.repo = repo
        self.folder = folder
        self.base = base
        self._clean_up = clean_up

    @property
    def _base_tree(self) -> str:
        return commits.tree_of(self.repo.root, self.base)

    @cached_property
    def _base_index(self) -> ScratchIndex:
        """The base's files. Changes are made to copies of it, so that it can be used again."""
        return self._clean_up.enter_context(scratch_index(self.folder, self.base))

    def snapshot(self) -> str:
        """The files as they are now, as a tree, whatever has been done to the index or to HEAD."""
        paths = self._changed_paths()
        if not paths:
            return self._base_tree
        with self._base_index.copy() as index:
            index.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=nul_joined(paths))
            return index.git("write-tree")

    def _changed_paths(self) -> list[str]:
        """The paths that differ from the base, sorted so that a file is removed before a folder takes its place."""
        flags = ("--others", "--modified", "--exclude-standard", *EXCLUDE_GENERATED)
        listed = nul_split(self._base_index.git("ls-files", "-z", *flags))
        paths = [path for path in listed if not path.endswith("/")]  # Git lists a nested repo as a folder.
        # Git refuses a path that leads through a link. Adding the link removes the folder that it replaced.
        through_links = tuple(f"{path}/" for path in paths if (self.folder / path).is_symlink())
        return sorted(path for path in paths if not path.startswith(through_links))

    def commit_since(self, before: str, message: Callable[[], Message]) -> tuple[str, list[str]]:
        """One commit of what changed since a snapshot, and the secret-shaped files left out of it.

        What set-up commands left behind is in the snapshot, so it is not taken for work. With no
        change, the commit is the base.
        """
        after = self.snapshot()
        written, removed = self._changes(before, after)
        secret = [path for path in written if secret_name(path)]
        if secret:  # A file that the repo tracks already is part of its code, whatever its name.
            tracked = commits.files_in(self.repo.root, self._base_tree)
            secret = [path for path in secret if path not in tracked]
        changes = written | removed
        left_out = self.repo.mirrored(changes).union(secret)
        if before == self._base_tree and not left_out:
            tree = after
        else:
            with self._base_index.copy() as index:
                tree = index.tree_with({path: entry for path, entry in changes.items() if path not in left_out})
        if tree == self._base_tree:
            return self.base, secret
        return self.repo.commit(tree, [self.base], *message()), secret

    def tree_with_changes(self, base: str, tree: str) -> str:
        """This checkout's files with the changes from `base` to `tree`. Where they conflict, its own lines stand."""
        changes = self.repo.commit(tree, [base], "Changes")
        flags = ("--no-commit", "--strategy-option=ours")
        # Git fails on a file that one side removed and the other changed, but leaves the changed one in place.
        try_git(self.folder, "cherry-pick", *flags, changes, variables=self.repo.identity)
        return self.snapshot()

    def write_files(self, tree: str) -> None:
        """Make the files in which a tree differs from the base as that tree has them, and stage nothing."""
        written, removed = self._changes(self._base_tree, tree)
        for paths in filter(None, (removed, written)):  # A folder may take the place of a file.
            flags = (f"--source={tree}", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
            git(self.folder, "--literal-pathspecs", "restore", *flags, stdin=nul_joined(paths))

    def messages(self) -> list[str]:
        """The messages of the commits that were made here, oldest first."""
        listed = ask(self.folder, "log", "--reverse", "-z", "--format=%B", f"{self.base}..HEAD") or ""
        return [message.strip() for message in listed.split("\0") if message.strip()]

    def _changes(self, before: str, after: str) -> tuple[dict[str, TreeEntry], dict[str, TreeEntry]]:
        """The files that were written between two trees, and the files that were removed."""
        old = commits.files_in(self.repo.root, before)
        new = commits.files_in(self.repo.root, after)
        written = {path: entry for path, entry in new.items() if entry != old.get(path)}
        removed = {path: removal_of(entry) for path, entry in old.items() if path not in new}
        return written, removed

    def merge(self, commit: str, name: str = "") -> str:
        """Merge a commit into this checkout of the base, and return the result."""
        is_fast_forward = self.repo.contains(commit, self.base)
        identity = {} if is_fast_forward else self.repo.identity
        flags = ("--ff", "--no-edit", "--no-log", "--no-gpg-sign", "--no-verify-signatures")
        message = self.repo.own_subject(f"Merge {name or commit[:10]}")
        done = try_git(
            self.folder, "merge", *flags, "--allow-unrelated-histories", "-m", message, commit, variables=identity
        )
        if done.returncode and not self._settle_mirror():
            conflict = try_git(self.folder, "diff", "--no-color", "--no-ext-diff").stdout
            raise MergeConflict(commit, (done.stdout + done.stderr + conflict).decode(errors="replace")[:4000])
        return commit if is_fast_forward else git(self.folder, "rev-parse", "HEAD")

    def _settle_mirror(self) -> bool:
        """Finish a merge whose only conflicts are in a committed mirror, which is no part of the code."""
        paths = nul_split(git(self.folder, "diff", "--name-only", "-z", "--diff-filter=U"))
        if not paths or set(paths) - self.repo.mirrored(paths):
            return False
        git(self.folder, "--literal-pathspecs", "reset", "--quiet", "HEAD", "--", *paths)
        git(self.folder, "commit", "--quiet", "--no-edit", "--no-gpg-sign", variables=self.repo.identity)
        return True


# Git reads every worktree's record while it adds or removes one, and trips over one that is half made.
_RECORDS = threading.Lock()


@contextmanager
def checkout(repo: Repo, folder: Path, commit: str, branch: str = "") -> Iterator[Worktree]:
    where = ("-B", branch) if branch else ("--detach",)
    whole = setting("core.sparseCheckout", "false")  # Evidence names the whole tree, so it must run on all of it.
    with _RECORDS:
        git(repo.root, "worktree", "add", "--quiet", "--force", *where, str(folder), commit, variables=whole)
    with ExitStack() as clean_up:
        clean_up.callback(remove, repo, folder)
        yield Worktree(repo, folder, commit, clean_up)


def remove(repo: Repo, folder: Path) -> None:
    """Remove one worktree by its name. `git worktree prune` would also forget the user's worktrees on absent disks."""
    shutil.rmtree(folder, ignore_errors=True)
    with _RECORDS:
        try_git(repo.root, "worktree", "remove", "--force", "--force", str(folder))
