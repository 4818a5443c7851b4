"""Opening the pull request with `gh` or `glab`, whichever is signed in to the remote's host."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from fde_engine.errors import FdeError
from fde_engine.git.command import git_environment

_SECONDS = 120
_BODY_CHARACTERS = 60_000  # GitHub takes 65,536.
_ADDRESS_OF_REQUEST = re.compile(r"https?://\S{1,500}/(?:pull|merge_requests)/\d+")
_BY_HAND = "The branch is pushed. Open the request by hand, with the text in PULL_REQUEST.md."


class Request(NamedTuple):
    branch: str
    base: str  # Empty for the repo's default branch.
    title: str
    body: str


def open_request(folder: Path, url: str, request: Request) -> str:
    """Return the address of the request, or of the one that is open for this branch already."""
    host, project = _host_and_project(url)
    if not host:
        raise FdeError("no-forge", "No pull request was opened, because the remote is a folder.", _BY_HAND)
    for program in ("gh", "glab"):
        if shutil.which(program) and _run(folder, [program, "auth", "status", "--hostname", host]).returncode == 0:
            break
    else:
        message = f"No pull request was opened, because neither gh nor glab is signed in to {host}."
        raise FdeError("no-forge", message, _BY_HAND)

    body = request.body[:_BODY_CHARACTERS]
    if program == "gh":
        words = ["gh", "pr", "create", f"--repo={host}/{project}", f"--head={request.branch}", "--body-file=-"]
        words += [f"--base={request.base}"] if request.base else []
    else:
        words = ["glab", "mr", "create", f"--repo=https://{host}/{project}", f"--source-branch={request.branch}"]
        words += [f"--description={body}", "--yes"]
        words += [f"--target-branch={request.base}"] if request.base else []
    done = _run(folder, [*words, f"--title={request.title}"], body)
    said = f"{done.stdout}\n{done.stderr}".strip()
    addresses: list[str] = _ADDRESS_OF_REQUEST.findall(said)
    if addresses and (done.returncode == 0 or "already exists" in said):
        return addresses[-1]
    raise FdeError("forge", f"{program} gave no pull request. It says:\n{said[-2000:]}\n", _BY_HAND)


def _host_and_project(url: str) -> tuple[str, str]:
    """Both are empty for a folder. Git also takes an address in the short form of scp, `user@host:path`."""
    short = re.fullmatch(r"([^/:]+):(?!//)(.*)", url)
    parts = urlsplit(f"ssh://{short[1]}/{short[2]}" if short else url)
    if not parts.hostname:
        return "", ""
    port = f":{parts.port}" if parts.port and parts.scheme.startswith("http") else ""
    return parts.hostname + port, parts.path.strip("/").removesuffix(".git")


def _run(folder: Path, words: list[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            words,
            cwd=folder,
            env=git_environment(),
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise FdeError("forge", f"{words[0]} did not answer within {_SECONDS} s.", _BY_HAND) from None
