"""Moving commits between a repo and bytes, as incremental git bundles."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fde_engine import limits
from fde_engine.errors import FdeError
from fde_engine.git import origin
from fde_engine.git.command import ask, git, git_stream, line_joined, revision_range, try_git
from fde_engine.git.repo import Repo
from fde_engine.remedies import Action, Remedy

# The address may come from a shared store, and some of git's transports run a command of the address's choosing.
_SAFE_TRANSPORTS = {"GIT_ALLOW_PROTOCOL": "https:ssh:git:file"}


def create(repo: Repo, commit: str, stored: list[str]) -> bytes | None:
    """A bundle of what `commit` adds to the `stored` commits, or None if it adds nothing."""
    if not repo.new_objects(commit, stored):
        return None
    instead = Remedy("Push it to a git remote.", Action("park-with-remote", repo.slug))
    if not stored and ask(repo.root, "rev-parse", "--is-shallow-repository") == "true":
        remedy = Remedy("Leave its history on its remote.", Action("park-with-remote", repo.slug, origin.name(repo)))
        raise FdeError("too-large", f"{repo.root} is a shallow clone, which a bundle cannot restore.", remedy)
    ref = f"refs/fde/{repo.slug}/saved"
    git(repo.root, "update-ref", ref, commit)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "bundle")
        git(repo.root, "bundle", "create", "--quiet", str(file), "--stdin", stdin=revision_range(ref, stored))
        limits.check("The bundle of new commits", file.stat().st_size, limits.BUNDLE_BYTES, "bytes", instead)
        return file.read_bytes()


def check_size(repo: Repo, commit: str, base: str) -> None:
    """Refuse work that is too large to save, and name its largest files."""
    objects = repo.new_objects(commit, [base])
    if not objects:
        return
    listed = git(repo.root, "cat-file", "--batch-check=%(objectsize) %(rest)", stdin=line_joined([objects]))
    sizes = [(int(size), path) for size, _, path in (line.partition(" ") for line in listed.split("\n"))]
    # A bundle is compressed, so for work that comes near the limit only making one can tell.
    if sum(size for size, _ in sizes) < limits.BUNDLE_BYTES // 2:
        return
    try:
        create(repo, commit, [base])
    except FdeError as error:
        if error.code != "too-large":
            raise
        largest = sorted(sizes, reverse=True)[:5]
        named = ", ".join(f"{path} ({size:,} bytes)" for size, path in largest if size * 100 >= largest[0][0])
        message = f"The work is over the limit of {limits.BUNDLE_BYTES:,} bytes. Its largest files: {named}."
        raise FdeError(
            "too-large", f"{message} Leave them out of the commits, or list them in .gitignore.", ""
        ) from None


def verify(repo: Repo, data: bytes) -> None:
    _run_on_bundle(repo, "verify", data)


def unpack(repo: Repo, data: bytes) -> str:
    """Add the bundle's commits to the repo, and return the one at its tip."""
    _require_same_hash_kind(repo, data)
    return _run_on_bundle(repo, "unbundle", data).partition(" ")[0]


def _require_same_hash_kind(repo: Repo, data: bytes) -> None:
    if b" git bundle\n" not in data[:16]:  # It is no bundle at all, which git will say.
        return
    theirs = "sha256" if data.startswith(b"# v3 git bundle\n@object-format=sha256") else "sha1"
    ours = git(repo.root, "rev-parse", "--show-object-format")
    if theirs != ours:
        message = f"The saved code names its commits by {theirs}, and {repo.root} by {ours}."
        raise FdeError("git", message, f"Use a new repo, made with `git init --object-format={theirs}`.")


def contents(repo: Repo, commit: str, stored: list[str]) -> Iterator[tuple[str, bytes]]:
    """Each new version of a file, by path, and each new commit message."""
    return _read(repo, repo.new_objects(commit, stored))


def newest_contents(repo: Repo, commit: str, stored: list[str], bytes_per_file: int) -> Iterator[tuple[str, bytes]]:
    """As `contents`, but a file's older versions are left out once its newer ones come to so many bytes."""
    objects = repo.new_objects(commit, stored)
    if not objects:
        return
    form = "--batch-check=%(objectname) %(objectsize) %(rest)"
    taken: Counter[str] = Counter()
    wanted = []
    for line in git(repo.root, "cat-file", form, stdin=os.fsencode(objects) + b"\n").split("\n"):
        id, size, path = line.split(" ", 2)
        if not path or taken[path] < bytes_per_file:
            taken[path] += int(size)
            wanted.append(f"{id} {path}".rstrip())
    yield from _read(repo, "\n".join(wanted))


def _read(repo: Repo, objects: str) -> Iterator[tuple[str, bytes]]:
    if not objects:
        return
    arguments = ("cat-file", "--buffer", "--batch=%(objecttype) %(objectsize) %(rest)")
    with git_stream(repo.root, *arguments, stdin=os.fsencode(objects) + b"\n") as batch:
        # Each object is a line that describes it, then its bytes, then a line break.
        while line := batch.readline():
            kind, size, path = os.fsdecode(line[:-1]).split(" ", 2)
            data = batch.read(int(size))
            batch.read(1)
            if kind != "tree":
                yield path or "the message", data


def added_paths(repo: Repo, commit: str, stored: list[str]) -> frozenset[str]:
    """Every path that a new commit adds. Where files are alike, `contents` gives only one of their paths."""
    new_commits = tuple(line for line in repo.new_objects(commit, stored).split("\n") if line.isalnum())
    return _paths_added_by(repo.root, new_commits) if new_commits else frozenset()


def earlier(repo: Repo, stored: list[str], path: str) -> bytes | None:
    """The file as the newest stored commit has it."""
    if not stored:
        return None
    done = try_git(repo.root, "cat-file", "blob", f"{stored[-1]}:{path}")
    return None if done.returncode else done.stdout


def remote_commits(repo: Repo, remote: str) -> tuple[str, list[str]]:
    """A remote's address, and the newest commits of the head's history that it holds."""
    url = git(repo.root, "ls-remote", "--get-url", "--", remote)
    if (repo.root / url).exists():
        url = str((repo.root / url).resolve())
    fetch_remote(repo, url)
    tips = git(repo.root, "for-each-ref", "--format=%(objectname)", f"refs/fde/{repo.slug}/remote/").split()
    if not tips:
        return url, []
    shared = ask(repo.root, "merge-base", "--all", repo.recent_head, *tips) or ""
    return url, shared.split()


def fetch_remote(repo: Repo, url: str) -> None:
    refspec = f"+refs/heads/*:refs/fde/{repo.slug}/remote/*"
    flags = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    git(repo.root, "fetch", *flags, "--", url, refspec, variables=_SAFE_TRANSPORTS)


def _paths_added_by(root: Path, commits: tuple[str, ...]) -> frozenset[str]:
    flags = ("--no-walk", "--stdin", "--format=", "--name-only", "-z", "--no-renames", "--diff-filter=A", "--root")
    listed = git(root, "log", *flags, stdin=line_joined(commits))
    return frozenset(listed.split("\0")) - {""}


def _run_on_bundle(repo: Repo, verb: str, data: bytes) -> str:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return git(repo.root, "bundle", verb, file.name)
