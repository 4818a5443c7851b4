"""What a failed fetch or push means. Git has one exit code for all of them, so they are told apart by its words."""

import re
import shlex
from pathlib import Path

from fde_engine.errors import FdeError, ReadOnly, Unreachable
from fde_engine.store.git.address import Address

_DENIED = re.compile(
    r"authentication failed|could not read (username|password)|permission denied \(|returned error: 40[13]"
    r"|host key verification failed|unable to get password",
    re.I,
)
_MISSING = re.compile(
    r"repository .{0,500}not found|does not appear to be a git repo|not exported|no such repository|could not be found",
    re.I,
)
_READ_ONLY = re.compile(r"\[remote rejected\]|denied|not enabled|not allowed|read.only|unpack failed", re.I)
_CONTENDED = re.compile(r"cannot lock ref|failed to (lock|update ref)|stale info|reference already exists", re.I)
_PROGRESS = re.compile(r"(remote: )?(\w+ (objects|deltas):|Total |Delta compression)|To |Done$|error: failed to push")


class PushRefused(ReadOnly):
    """The host answered, and did not take the push. The store can still be read."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message, remedy)
        self.code = "push-refused"


def is_contended(said: str) -> bool:
    """Whether another push may have been in the way."""
    return bool(_CONTENDED.search(said))


def of_fetch(address: Address, said: str) -> FdeError:
    words = _quoted(address, said)
    if _DENIED.search(said):
        advice = "The engine never prompts. Set up a credential helper or an SSH key, until `git ls-remote` works."
        return FdeError("signed-out", f"The login to {address.name} failed. {words}", advice)
    if _MISSING.search(said):
        advice = "Check the address, or create the repo. A host says the same of a private repo that you may not read."
        return FdeError("no-store", f"There is no repo at {address.name}. {words}", advice)
    if "mismatched algorithms" in said:
        return _other_hash(address)
    return Unreachable(f"Cannot reach {address.name}. {words}", "Check the network and the address, then try again.")


def of_lost_ref(address: Address, clone: Path, local_ref: str) -> FdeError:
    message = f"{address.url} no longer shows {address.ref}. Someone deleted it, or the host hides it."
    restore = shlex.join(["git", f"--git-dir={clone}", "push", address.url, f"{local_ref}:{address.ref}"])
    advice = f"To put back what this machine last saw, run `{restore}`. To start afresh, delete {clone.parent}."
    return FdeError("no-store", message, advice)


def of_push(address: Address, said: str) -> FdeError:
    """For a push that is known not to have landed, to a repo that can be read."""
    words = _quoted(address, said)
    if "hash algorithm" in said:
        return _other_hash(address)
    if not (_READ_ONLY.search(said) or _DENIED.search(said)):
        return Unreachable(f"The push to {address.name} failed, so this was not saved. {words}", "Try again.")
    advice = f"You need the right to push to {address.ref}, and for `redact` and `delete` to force a push."
    if "[remote rejected]" in said and not address.branch:
        advice += f" If the host takes only branches, use the store {address.name}#fde-store on every machine."
    return PushRefused(f"{address.name} refused the push, so this was not saved. {words}", advice)


def _other_hash(address: Address) -> Unreachable:
    return Unreachable(f"{address.name} is a SHA-256 repo, which cannot be a store.", "Use a SHA-1 repo.")


def _quoted(address: Address, said: str) -> str:
    lines = [" ".join(line.split()) for line in address.without_login(said).splitlines()]
    kept = " ".join(line for line in lines if line and not _PROGRESS.match(line))
    return f"Git said: {kept[:600].rstrip('.')}."
