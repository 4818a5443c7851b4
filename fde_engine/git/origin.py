"""The remote that a repo came from, and its address in a form that may be stored."""

import os
import re

from fde_engine.git.command import ask, git
from fde_engine.git.repo import Repo
from fde_engine.secret_patterns import redact

_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+]*)://(?:(?P<login>[^/]*)@)?(?P<place>[^?#]*).*", re.I | re.S)
# The address may come from a shared store. Another form could name an option, or a program for git to run.
_PLAIN_ADDRESS = re.compile(r"((https?|ssh|git\+ssh|git|file)://(?!-)|/|\w[\w.@-]*:(?!:|//))[^\0-\x1f]+")


def name(repo: Repo) -> str:
    """`origin`, or else the first remote that there is."""
    return _remote(repo)[0]


def address(repo: Repo) -> str:
    """That remote's address without credentials, or nothing if it has none that another machine could use."""
    url = _remote(repo)[1]
    if url and (repo.root / url).exists():
        url = str((repo.root / url).resolve())
    url = without_credentials(url)
    return url if _PLAIN_ADDRESS.fullmatch(url) and redact(url, os.environ) == url else ""


def without_credentials(url: str) -> str:
    """Over HTTP the user's name is often a token, so it goes too. Over SSH it is part of the address."""
    match = _URL.fullmatch(url)
    if not match:
        return url
    user = (match["login"] or "").partition(":")[0] if "ssh" in match["scheme"].lower() else ""
    return f"{match['scheme']}://{user}@{match['place']}" if user else f"{match['scheme']}://{match['place']}"


def add_if_none(repo: Repo, url: str) -> None:
    if _PLAIN_ADDRESS.fullmatch(url) and not name(repo):
        git(repo.root, "remote", "add", "--", "origin", url)


def _remote(repo: Repo) -> tuple[str, str]:
    """The address is read as it is written, because a user's `insteadOf` may put credentials into it."""
    urls: dict[str, str] = {}
    for line in (ask(repo.root, "config", "--local", "--get-regexp", r"^remote\..*\.url$") or "").splitlines():
        key, _, url = line.partition(" ")
        urls.setdefault(key.removeprefix("remote.").removesuffix(".url"), url)
    chosen = "origin" if "origin" in urls else next(iter(urls), "")
    return chosen, urls.get(chosen, "")
