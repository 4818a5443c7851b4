"""Pushing a delivered commit to a branch of the client's remote: never their main branch, and never by force."""

import os
import re
import subprocess
from typing import NamedTuple

from fde_engine.attempts.commands.sandbox_choice import is_sandboxed
from fde_engine.errors import FdeError
from fde_engine.git import lfs
from fde_engine.git.command import ask, git, git_environment, try_git
from fde_engine.git.repo import Repo
from fde_engine.remedies import Action, Remedy
from fde_engine.secret_patterns import redact
from fde_engine.session.code.placement import suggested_branch
from fde_engine.session.session import Session

_MAIN_BRANCHES = ("main", "master", "trunk")


class Target(NamedTuple):
    remote: str
    url: str
    branch: str
    base: str  # The branch that a request should go into. Empty for the remote's default.


def push_target(session: Session, repo: Repo) -> Target:
    """Work with no branch of its own is given one on the remote. This asks the remote, and changes nothing."""
    state = session.state
    branch = state.branch or suggested_branch(session)
    if ask(repo.root, "check-ref-format", f"refs/heads/{branch}") is None:
        raise FdeError("wrong-branch", f"Git does not take '{branch}' as a branch.", "Choose another work branch.")
    remote = _remote(session, repo, branch)
    url = git(repo.root, "config", "--get", f"remote.{remote}.url")
    listing = _with_remote(session, repo, "ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*")
    if listing.returncode:
        message = f"The remote {remote} cannot be reached. Git says:\n{_said(listing)}\n"
        raise FdeError("push-failed", message, "Nothing was delivered. Mend that, or deliver without pushing.")
    refs = os.fsdecode(listing.stdout)
    if branch in _MAIN_BRANCHES or f"ref: refs/heads/{branch}\tHEAD" in refs:
        message = f"The work branch, {branch}, is the client's main branch, which the engine never pushes."
        raise FdeError("wrong-branch", message, "Give the work a branch of its own, or deliver without pushing.")
    has_base = state.base_branch and f"\trefs/heads/{state.base_branch}\n" in refs
    return Target(remote, url, branch, state.base_branch if has_base else "")


def push_commit(session: Session, repo: Repo, commit: str, target: Target) -> None:
    flags = ("--no-follow-tags", "--recurse-submodules=no")
    if is_sandboxed(session) and lfs.paths(repo, commit):  # Its hook, which would send the content, is off.
        git(repo.root, "lfs", "push", target.remote, commit)
    done = _with_remote(session, repo, "push", *flags, "--", target.remote, f"{commit}:refs/heads/{target.branch}")
    if done.returncode == 0:
        return
    said = _said(done)
    if re.search(r"\((fetch first|non-fast-forward)\)", said):
        advice = (
            f"The remote's {target.branch} has other commits. Merge them into the work, verify it and deliver again."
        )
    else:
        advice = "Mend what it names, and deliver again."
    message = f"{target.remote} did not take {target.branch}. It says:\n{said}\n"
    raise FdeError("push-refused", message, f"The pack is written, and nothing was forced. {advice}")


def _remote(session: Session, repo: Repo, branch: str) -> str:
    """The one that git itself would push the branch to, else `origin`, else the only one."""
    remotes = git(repo.root, "remote").split()
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    wanted = [
        *(ask(repo.root, "config", "--get", key) for key in keys),
        "origin",
        *(remotes if len(remotes) == 1 else ()),
    ]
    for name in wanted:
        if name in remotes:
            return str(name)
    if remotes:
        message = f"{repo.root} has several remotes, and none is named origin: {', '.join(remotes)}."
        raise FdeError("no-remote", message, "Choose one with `git config remote.pushDefault NAME`.")
    if session.repo is None:
        remedy = Remedy("Get a checkout, add the remote there, and push from it.", Action("checkout", session.slug))
        raise FdeError("no-remote", "The store names no remote, and this machine has no checkout of the code.", remedy)
    raise FdeError("no-remote", f"{repo.root} has no remote.", "Add one with `git remote add origin URL`.")


def _with_remote(session: Session, repo: Repo, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    """Git runs as the user's own would, with their pre-push hook and, at a terminal, its questions for a login.

    A hook may run the engagement's code, so under the sandbox it is left out.
    """
    if is_sandboxed(session):
        return try_git(repo.root, *arguments)
    prompts = {} if session.context.how == "terminal" else {"GIT_TERMINAL_PROMPT": "0"}
    command = ["git", "-C", str(repo.root), *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=git_environment() | prompts)


def _said(done: subprocess.CompletedProcess[bytes]) -> str:
    text = (done.stdout + done.stderr).decode(errors="replace")
    return redact("\n".join(line.rstrip() for line in text.strip().splitlines())[-4000:], os.environ)
