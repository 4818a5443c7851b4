"""Calling git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from fde_engine.errors import FdeError

# Set when the engine is called from a git hook, where they would point every call at the hook's repo.
_REPO_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPO_VARIABLES}


def attempt(
    folder: Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", "-C", str(folder), "-c", "core.hooksPath=/dev/null", *arguments],
            input=stdin,
            capture_output=True,
            env={**environment(), "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **variables},
            # If the engine is killed, git still finishes, and leaves no lock in the user's repo.
            start_new_session=True,
        )
    except FileNotFoundError:
        raise FdeError("no-git", "git is not installed.", "Install git and put it on PATH.") from None


def git(folder: Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}) -> str:
    done = attempt(folder, *arguments, stdin=stdin, variables=variables)
    if done.returncode:
        message = f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()}"
        raise FdeError("git", message, "Mend the repo, then run the command again.")
    return os.fsdecode(done.stdout).rstrip("\n")


def ask(folder: Path, *arguments: str) -> str | None:
    """Git's answer, or None where failing is how git says no."""
    done = attempt(folder, *arguments)
    return None if done.returncode else os.fsdecode(done.stdout).strip()


def names(output: str) -> list[str]:
    return output.split("\0")[:-1]
