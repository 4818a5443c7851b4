"""Moving commits between a repo and bytes, as incremental git bundles."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fde_engine import limits
from fde_engine.errors import FdeError
from fde_engine.git.command import ask, git, try_git
from fde_engine.git.repo import Repo
from fde_engine.remedies import Action, Remedy

# The address may come from a shared store, and some of git's transports run a command of the address's choosing.
_SAFE_TRANSPORTS = {"GIT_ALLOW_PROTOCOL": "https:ssh:git:file"}


def present(repo: Repo, commits: list[str]) -> list[str]:
    answers = git(repo.root, "cat-file", "--batch-check", stdin="".join(f"{c}\n" for c in commits).encode())
    return [line.split()[0] for line in answers.split("\n") if " commit " in line]


def create(repo: Repo, commit: str, stored: list[str]) -> bytes | None:
    """A bundle of what `commit` adds to the `stored` commits, or None if it adds nothing."""
    if not git(repo.root, "rev-list", "-1", "--stdin", stdin=_range(commit, stored)):
        return None
    instead = Remedy("Push it to a git remote.", Action("park-with-remote", repo.slug))
    if not stored and ask(repo.root, "rev-parse", "--is-shallow-repository") == "true":
        raise FdeError("too-large", f"{repo.root} is a shallow clone, which a bundle cannot restore.", instead)
    ref = f"refs/fde/{repo.slug}/saved"
    git(repo.root, "update-ref", ref, commit)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "bundle")
        git(repo.root, "bundle", "create", "--quiet", str(file), "--stdin", stdin=_range(ref, stored))
        limits.check("The bundle of new commits", file.stat().st_size, limits.BUNDLE_BYTES, "bytes", instead)
        return file.read_bytes()


def verify(repo: Repo, data: bytes) -> None:
    _with_file(repo, "verify", data)


def unpack(repo: Repo, data: bytes) -> str:
    """Returns the commit at its tip."""
    theirs = "sha256" if data.startswith(b"# v3 git bundle\n@object-format=sha256") else "sha1"
    if b" git bundle\n" in data[:16] and theirs != (ours := git(repo.root, "rev-parse", "--show-object-format")):
        message = f"The saved code names its commits by {theirs}, and {repo.root} by {ours}."
        raise FdeError("git", message, f"Use a new repo, made with `git init --object-format={theirs}`.")
    return _with_file(repo, "unbundle", data).partition(" ")[0]


def contents(repo: Repo, commit: str, stored: list[str]) -> Iterator[tuple[str, bytes]]:
    """Each new version of a file, by path, and each new commit message."""
    objects = git(repo.root, "rev-list", "--objects", "--stdin", stdin=_range(commit, stored))
    if not objects:
        return
    batch = "--batch=%(objecttype) %(objectsize) %(rest)"
    done = try_git(repo.root, "cat-file", batch, stdin=os.fsencode(objects) + b"\n")
    done.check_returncode()
    position = 0
    while position < len(done.stdout):
        start = done.stdout.index(b"\n", position) + 1
        kind, size, path = os.fsdecode(done.stdout[position : start - 1]).split(" ", 2)
        position = start + int(size) + 1
        if kind != "tree":
            yield path or "the message", done.stdout[start : position - 1]


def added_paths(repo: Repo, commit: str, stored: list[str]) -> set[str]:
    """`contents` gives one path for files that are alike, and this gives them all."""
    flags = ("--stdin", "--format=", "--name-only", "-z", "--no-renames", "--diff-filter=A", "--root")
    return set(git(repo.root, "log", *flags, stdin=_range(commit, stored)).split("\0")) - {""}


def earlier(repo: Repo, stored: list[str], path: str) -> bytes | None:
    """The file as the newest stored commit has it."""
    done = try_git(repo.root, "cat-file", "blob", f"{stored[-1]}:{path}") if stored else None
    return done.stdout if done and not done.returncode else None


def remote_commits(repo: Repo, remote: str) -> tuple[str, list[str]]:
    """A remote's address, and the newest commits of HEAD's history that it holds."""
    url = git(repo.root, "ls-remote", "--get-url", "--", remote)
    url = str((repo.root / url).resolve()) if (repo.root / url).exists() else url
    fetch_remote(repo, url)
    tips = git(repo.root, "for-each-ref", "--format=%(objectname)", f"refs/fde/{repo.slug}/remote/").split()
    return url, (ask(repo.root, "merge-base", "--all", "HEAD", *tips) or "").split() if tips else []


def fetch_remote(repo: Repo, url: str) -> None:
    refspec = f"+refs/heads/*:refs/fde/{repo.slug}/remote/*"
    flags = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    git(repo.root, "fetch", *flags, "--", url, refspec, variables=_SAFE_TRANSPORTS)


def _range(tip: str, stored: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in (tip, *(f"^{commit}" for commit in stored))).encode()


def _with_file(repo: Repo, verb: str, data: bytes) -> str:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return git(repo.root, "bundle", verb, file.name)
