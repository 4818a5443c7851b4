"""A throw-away checkout, in which work is done or judged away from the user's files."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fde_engine.errors import FdeError
from fde_engine.git.command import ask, git, names, try_git
from fde_engine.git.repo import EXCLUDE_GENERATED, Repo, nul_joined
from fde_engine.secrets_guard import secret_name


class MergeConflict(FdeError):
    def __init__(self, commit: str, diff: str) -> None:
        message = f"Commit {commit[:10]} conflicts with the current code:\n{diff}"
        super().__init__("merge-conflict", message, f"Run `git merge {commit[:10]}`, resolve it and commit.")


class Worktree:
    def __init__(self, repo: Repo, folder: Path, base: str) -> None:
        self.repo = repo
        self.folder = folder
        self.base = base

    def snapshot(self) -> str:
        """The files as they are now, as a tree, whatever has been done to the index or to HEAD."""
        with self.repo.scratch_index(self.base) as index:
            # The repo may lie on a disk without executable bits, but the checkout does not lie with it.
            index |= _setting("core.fileMode", "true")
            flags = ("--others", "--modified", "--exclude-standard", *EXCLUDE_GENERATED)
            paths = names(git(self.folder, "ls-files", "-z", *flags, variables=index))
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            git(self.folder, *update, stdin=nul_joined([p for p in paths if p[-1] != "/"]), variables=index)
            return git(self.folder, "write-tree", variables=index)

    def commit_since(self, snapshot: str, subject: str) -> tuple[str, list[str]]:
        """One commit of what changed since a snapshot, and the secret-shaped files left out of it.

        What set-up commands left behind is in the snapshot, so it is not taken for work. With no
        change, the commit is the base.
        """
        fields = names(git(self.folder, "diff-tree", "-r", "-z", "--no-renames", snapshot, self.snapshot()))
        changes = {path: meta.split() for meta, path in zip(fields[::2], fields[1::2], strict=True)}
        secret = [path for path, meta in changes.items() if secret_name(path) and meta[4] != "D"]
        kept = changes.keys() - secret - self.repo.mirrored(list(changes))
        entries = [f"{changes[path][1]} {changes[path][3]}\t{path}" for path in sorted(kept)]
        with self.repo.scratch_index(self.base) as index:
            git(self.folder, "update-index", "-z", "--index-info", stdin=nul_joined(entries), variables=index)
            tree = git(self.folder, "write-tree", variables=index)
        if tree == git(self.folder, "rev-parse", f"{self.base}^{{tree}}"):
            return self.base, secret
        own_messages = ask(self.folder, "log", "--reverse", "--format=%B", f"{self.base}..HEAD") or ""
        return self.repo.commit(tree, [self.base], f"{subject}\n\n{own_messages}".strip() + "\n"), secret

    def merge(self, commit: str) -> str:
        """Merge a commit into this checkout, and return the result."""
        flags = ("--ff", "--no-edit", "--no-gpg-sign", "--no-verify-signatures", "--allow-unrelated-histories")
        done = try_git(self.folder, "merge", *flags, "-m", f"Merge {commit[:10]}", commit, variables=self.repo.identity)
        if done.returncode and not self._settle_mirror():
            conflict = try_git(self.folder, "diff", "--no-color", "--no-ext-diff").stdout
            raise MergeConflict(commit, (done.stdout + done.stderr + conflict).decode(errors="replace")[:4000])
        return git(self.folder, "rev-parse", "HEAD")

    def _settle_mirror(self) -> bool:
        """Finish a merge whose only conflicts are in a committed mirror, which is no part of the code."""
        paths = names(git(self.folder, "diff", "--name-only", "-z", "--diff-filter=U"))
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
    whole = _setting("core.sparseCheckout", "false")  # Evidence names the whole tree, so it must run on all of it.
    with _RECORDS:
        git(repo.root, "worktree", "add", "--quiet", "--force", *where, str(folder), commit, variables=whole)
    try:
        yield Worktree(repo, folder, commit)
    finally:
        remove(repo, folder)


def _setting(name: str, value: str) -> dict[str, str]:
    """As variables, after any that the user gives in the same way."""
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    return {"GIT_CONFIG_COUNT": str(count + 1), f"GIT_CONFIG_KEY_{count}": name, f"GIT_CONFIG_VALUE_{count}": value}


def remove(repo: Repo, folder: Path) -> None:
    """By name, because `git worktree prune` would also forget the user's worktrees on absent disks."""
    shutil.rmtree(folder, ignore_errors=True)
    with _RECORDS:
        try_git(repo.root, "worktree", "remove", "--force", "--force", str(folder))
