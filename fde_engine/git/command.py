"""Calling git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from fde_engine.errors import FdeError

# Set when the engine is called from a git hook, where they would point every call at the hook's repo.
_REPO_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Whatever the user has set, since each of these would change what is committed, or what is read before it is saved.
_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "core.useReplaceRefs=false",  # A bundle holds the real history, so the secrets guard must read that.
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
)


def git_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPO_VARIABLES}


def try_git(
    folder: Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", "-C", str(folder), *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments],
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
        message = f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()}"
        raise FdeError("git", message, "Mend the repo, then run the command again.")
    return os.fsdecode(done.stdout).rstrip("\n")


def ask(folder: Path, *arguments: str, insist: bool = False) -> str | None:
    """Git's answer, or None where failing is how git says no. To `insist` is not to take its distrust for a no."""
    done = try_git(folder, *arguments)
    if insist and done.returncode and b"safe.directory" in done.stderr:  # A setting's name is never translated.
        hint = "If you trust its owner, add the repo's path with `git config --global --add safe.directory PATH`."
        raise FdeError("git", f"Git will not open the repo at {folder}, since another user owns it.", hint)
    return None if done.returncode else os.fsdecode(done.stdout).strip()


def names(output: str) -> list[str]:
    return output.split("\0")[:-1]
