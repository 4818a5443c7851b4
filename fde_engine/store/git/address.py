"""What `git+URL#BRANCH` names. The login is kept apart, so that it is never shown or stored."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from fde_engine.errors import FdeError
from fde_engine.files import with_home

OWN_REF = "refs/fde/store"

_URL = re.compile(r"(?P<scheme>https?|ssh|git)://(?:(?P<login>.*)@)?(?P<place>[\w\[][^@?\s]*)", re.I | re.S)
_SHORT_SSH = re.compile(r"(\w[\w.-]*@)?\w[\w.-]*:(?!:|//)[^@\s]+")
_BRANCH = re.compile(r"\w[\w-]*([./]\w[\w-]*)*")


class Address(NamedTuple):
    url: str  # Without a login, except for the user's name that SSH needs.
    branch: str = ""
    user: str = ""  # As it was typed. Over HTTP it is often a token.
    password: str = ""

    @property
    def name(self) -> str:
        return f"git+{self.url}#{self.branch}" if self.branch else f"git+{self.url}"

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}" if self.branch else OWN_REF

    @property
    def url_for_git(self) -> str:
        """A user's name without a password stays, since it tells their credential helper which account to use."""
        return self.url.replace("://", f"://{self.user}@", 1) if self.user and not self.password else self.url

    def without_login(self, text: str) -> str:
        for typed in filter(None, (self.user, unquote(self.user))):
            text = text.replace(f"{typed}@", "")
        return text


def parse(name: str) -> Address:
    url, branch = name.removeprefix("git+").strip(), ""
    if "#" in url.rpartition("@")[2]:  # Any earlier one is part of a password.
        url, _, branch = url.rpartition("#")
        if not _BRANCH.fullmatch(branch):
            raise _malformed("What follows # is no name for a branch.")
    if match := _URL.fullmatch(url):
        scheme, place = match["scheme"].lower(), match["place"].rstrip("/")
        user, _, password = (match["login"] or "").partition(":")
        if scheme.startswith("http"):
            return Address(f"{scheme}://{place}", branch, user, password)
        if not user.startswith("-"):
            return Address(f"{scheme}://{user}@{place}" if user else f"{scheme}://{place}", branch)
    elif url.startswith(("file:", "/", ".", "~")):
        path = unquote(url.removeprefix("file:").removeprefix("//")) if url.startswith("file:") else url
        if "\0" not in path:
            return Address(str(with_home(path).resolve()), branch)
    elif _SHORT_SSH.fullmatch(url):
        return Address(url, branch)
    raise _malformed("What follows git+ is no address of a repo.")


def _malformed(message: str) -> FdeError:
    """The address is not repeated, since it may hold a password."""
    forms = "git+https://HOST/REPO, git+ssh://USER@HOST/REPO, git+USER@HOST:REPO or git+/PATH"
    return FdeError("bad-setting", f"The store cannot be opened. {message}", f"Write {forms}, and #BRANCH if need be.")
