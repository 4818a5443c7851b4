"""The user's git repo. The engine reads it, adds objects and branches, and only ever fast-forwards it."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from fde_engine.documents.catalog import STATE_FILE
from fde_engine.errors import FdeError
from fde_engine.git.command import ask, git, names, try_git
from fde_engine.machine.generated_files import GENERATED
from fde_engine.secrets_guard import secret_name

EXCLUDE_GENERATED = [f"--exclude={pattern}" for pattern in GENERATED]


class Repo:
    def __init__(self, root: Path, slug: str) -> None:
        self.root = root
        self.slug = slug

    @staticmethod
    def around(folder: Path) -> Path | None:
        """The top of the repo that holds a folder."""
        top = ask(folder, "rev-parse", "--show-toplevel", insist=True)
        return Path(top) if top else None

    def create(self, like: str = "") -> None:
        """`like` is a commit that it is to hold. A repo takes only those of its own kind of hash."""
        self.root.mkdir(parents=True, exist_ok=True)
        branch = ask(self.root, "config", "init.defaultBranch") or "main"
        hashing = [f"--object-format={'sha256' if len(like) == 64 else 'sha1'}"] if like else []
        git(self.root, "init", "--quiet", "--initial-branch", branch, *hashing)

    def head(self) -> str | None:
        return ask(self.root, "rev-parse", "--quiet", "--verify", "HEAD^{commit}", insist=True)

    def first_commit(self) -> str:
        """HEAD, after giving a new repo an empty commit to branch from."""
        if not (head := self.head()):
            head = self.commit(git(self.root, "mktree"), [], f"Start {self.slug}")
            git(self.root, "update-ref", "HEAD", head, "")
        return head

    def branch(self) -> str | None:
        return ask(self.root, "symbolic-ref", "--quiet", "--short", "HEAD")

    def branches(self, *filters: str) -> list[str]:
        """The user's own, not those of attempts."""
        names = (ask(self.root, "for-each-ref", "--format=%(refname:short)", *filters, "refs/heads/") or "").split()
        return [name for name in names if not name.startswith(f"fde/{self.slug}/")]

    def elsewhere(self) -> list[str]:
        """Work that HEAD does not hold, other than uncommitted files."""
        stash = ["a git stash"] if ask(self.root, "rev-parse", "--quiet", "--verify", "refs/stash") else []
        return [f"the branch {name}" for name in self.branches("--no-merged=HEAD")] + stash

    def has(self, commit: str) -> bool:
        return ask(self.root, "cat-file", "-e", f"{commit}^{{commit}}") is not None

    def root_of(self, commit: str) -> str:
        return git(self.root, "rev-list", "--first-parent", "--max-parents=0", commit)

    def contains(self, commit: str, ancestor: str) -> bool:
        return ask(self.root, "merge-base", "--is-ancestor", ancestor, commit) is not None

    def code_tree(self, commit: str = "HEAD") -> str:
        """The commit's tree less any mirror, or nothing when that leaves no files."""
        paths = names(ask(self.root, "ls-tree", "-r", "-z", "--name-only", commit) or "")
        mirrored = self.mirrored(paths)
        if len(mirrored) == len(paths):
            return ""
        if not mirrored:
            return git(self.root, "rev-parse", f"{commit}^{{tree}}")
        with self.scratch_index(commit) as index:
            git(
                self.root,
                "update-index",
                "--force-remove",
                "-z",
                "--stdin",
                stdin=nul_joined(mirrored),
                variables=index,
            )
            return git(self.root, "write-tree", variables=index)

    def mirrored(self, paths: list[str]) -> set[str]:
        """Those that lie in this engagement's mirror, or in another's."""
        slugs = {self.slug} | {m[1] for path in paths if (m := re.search(rf"\bfde/([\w-]+)/{STATE_FILE}$", path))}
        inside = re.compile(rf"(^|/)fde/({'|'.join(slugs)})/")
        return {path for path in paths if inside.search(path)}

    def uncommitted(self) -> list[str]:
        """Changed and new files, less those that the engine would never commit."""
        status = names(git(self.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"))
        new = names(git(self.root, "ls-files", "-z", "--others", "--exclude-standard", *EXCLUDE_GENERATED))
        paths = [line[3:] for line in status] + [path for path in new if not secret_name(path)]
        states = names(git(self.root, "ls-files", "-z", f"*{STATE_FILE}"))
        return sorted(set(paths) - self.mirrored(paths + states))

    def commit(self, tree: str, parents: list[str], message: str) -> str:
        arguments = [argument for parent in parents for argument in ("-p", parent)]
        return git(self.root, "commit-tree", tree, *arguments, stdin=message.encode(), variables=self.identity)

    @cached_property
    def identity(self) -> dict[str, str]:
        """The user's own git identity is used when they have one."""
        if ask(self.root, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT") and ask(
            self.root, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"
        ):
            return {}
        own = {"NAME": "fde-engine", "EMAIL": "fde-engine@localhost"}
        return {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in own.items()}

    def set_branch(self, branch: str, commit: str) -> None:
        git(self.root, "update-ref", f"refs/heads/{branch}", commit)

    def drop_branch(self, branch: str) -> None:
        try_git(self.root, "branch", "-D", branch)

    def fast_forward(self, commit: str) -> None:
        """Git refuses if that would overwrite anything uncommitted, ignored files included."""
        # Where someone committed a mirror, its files are for `sync` to change. Git leaves alone what is staged already.
        entries = {line.partition("\t")[2]: line for line in names(git(self.root, "ls-tree", "-r", "-z", commit))}
        if staged := [entries[path] for path in self.mirrored(list(entries))]:
            git(self.root, "update-index", "-z", "--index-info", stdin=nul_joined(staged))
        flags = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
        done = try_git(self.root, "merge", *flags, "--no-squash", commit)  # A branch's mergeOptions may ask for one.
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())
            raise FdeError(
                "cannot-land",
                f"Accepted work (commit {commit[:10]}) cannot land in {self.root} yet. Git says: {cause}",
                "Nothing is lost. Commit, stash or move what is in the way, then run this again.",
            )

    @contextmanager
    def scratch_index(self, commit: str) -> Iterator[dict[str, str]]:
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            git(self.root, "read-tree", commit, variables=index)
            yield index


def nul_joined(paths: set[str] | list[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
