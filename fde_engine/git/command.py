"""Calling git."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fde_engine.errors import FdeError

# Git sets these for a hook. If a hook starts the engine, they would point every call at the hook's repo.
_REPO_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# These override the user's settings, which could change what is committed or what is checked before it is saved.
_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "core.useReplaceRefs=false",  # A bundle holds the real history, so the secrets guard must read that.
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "lfs.skipDownloadErrors=true",  # A file whose content cannot be had stays a pointer, and the user is told.
    "log.showSignature=false",
)


def git_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPO_VARIABLES}


def try_git(
    folder: Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            _command(folder, arguments),
            input=stdin,
            capture_output=True,
            env={**git_environment(), "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **variables},
            # If the engine is killed, git still finishes, and leaves no lock in the user's repo.
            start_new_session=True,
        )
    except FileNotFoundError:
        raise FdeError("no-git", "git is not installed.", "Install git and put it on PATH.") from None


def git(folder: Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}) -> str:
    done = try_git(folder, *arguments, stdin=stdin, variables=variables)
    if done.returncode:
        raise _failure(folder, arguments[0], done.stderr)
    return os.fsdecode(done.stdout).rstrip("\n")


@contextmanager
def git_stream(folder: Path, *arguments: str, stdin: bytes) -> Iterator[IO[bytes]]:
    """Git's output as it comes, for an answer that may be too large to hold."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        command = _command(folder, arguments)
        variables = git_environment() | {"GIT_TERMINAL_PROMPT": "0"}
        with subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=variables) as process:
            assert process.stdout
            yield process.stdout
        if process.returncode:
            errors.seek(0)
            raise _failure(folder, arguments[0], errors.read())


def _command(folder: Path, arguments: Iterable[str]) -> list[str]:
    command = ["git", "-C", str(folder)]
    for override in _SETTINGS:
        command += ["-c", override]
    return [*command, *arguments]


def _failure(folder: Path, verb: str, stderr: bytes) -> FdeError:
    message = f"git {verb} failed in {folder}: {stderr.decode(errors='replace').strip()}"
    return FdeError("git", message, "Mend the repo, then run the command again.")


def ask(folder: Path, *arguments: str, must_open: bool = False) -> str | None:
    """Git's answer, or None where failing is how git says no.

    Git also fails in a repo that another user owns. With `must_open`, that is an error and is not taken for a no.
    """
    done = try_git(folder, *arguments)
    if not done.returncode:
        return os.fsdecode(done.stdout).strip()
    if must_open and b"safe.directory" in done.stderr:  # A setting's name is never translated.
        hint = "If you trust its owner, add the repo's path with `git config --global --add safe.directory PATH`."
        raise FdeError("git", f"Git will not open the repo at {folder}, since another user owns it.", hint)
    return None


def setting(name: str, value: str) -> dict[str, str]:
    """Variables that give git one setting, after any that the user gives in the same way."""
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    return {"GIT_CONFIG_COUNT": str(count + 1), f"GIT_CONFIG_KEY_{count}": name, f"GIT_CONFIG_VALUE_{count}": value}


def nul_split(output: str) -> list[str]:
    """The fields of what git prints under -z."""
    return output.split("\0")[:-1]


def nul_joined(fields: Iterable[str]) -> bytes:
    """What git reads under -z."""
    return b"".join(os.fsencode(field) + b"\0" for field in fields)


def line_joined(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def revision_range(tip: str, excluded: list[str]) -> bytes:
    """What git reads under --stdin as the history of `tip`, less that of the excluded commits."""
    return line_joined([tip, *(f"^{commit}" for commit in excluded)])
