"""The work branch beside the user's other branches: taking in its base, and saying when it is not checked out."""

from fde_engine.errors import FdeError
from fde_engine.git import commits
from fde_engine.git.command import ask, git
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE, scratch
from fde_engine.git.worktree import MergeConflict, checkout
from fde_engine.remedies import Remedy
from fde_engine.session.code import saved_code
from fde_engine.session.session import Session


def warn_if_checked_out_elsewhere(session: Session, repo: Repo, what_happens: str) -> None:
    """`what_happens` goes on from "Only the work branch", as "is saved" does."""
    branch = session.state.branch
    if branch and (checked_out := repo.branch()) != branch:
        message = f"Only the work branch {branch} {what_happens}, and not {checked_out or 'what is checked out'}."
        session.context.warn_once(message)


def take_in_base(session: Session, repo: Repo) -> None:
    """Bring the work branch up to date with its base, where the client may have merged it or moved on.

    The branch only gains commits, so the evidence keeps its place in the history and pushing needs no force.
    """
    name = session.state.base_branch
    if not (name and session.state.heads):
        return
    saved_code.catch_up(session, repo)
    tip, base = repo.recent_head, _newest(repo, name)
    if not base or repo.contains(tip, base):
        return
    try:
        repo.fast_forward(_joined(session, repo, tip, base))
    except FdeError as error:
        if error.code not in ("merge-conflict", "cannot-land"):
            raise
        cause = "the two conflict" if isinstance(error, MergeConflict) else "uncommitted work is in the way"
        message = f"{name} has moved on, but {repo.work_branch} goes on without that, because {cause}."
        session.context.warn(message, Remedy(f"To have it, run `git merge {base[:10]}` on {repo.work_branch}."))
        return
    session.refresh()
    session.context.warn(f"Brought {repo.work_branch} up to date with {name}.")


def _newest(repo: Repo, branch: str) -> str:
    """The branch's commit, or the origin's if more has been fetched than pulled."""
    local = ask(repo.root, "show-ref", "--verify", "--hash", f"refs/heads/{branch}") or ""
    fetched = ask(repo.root, "show-ref", "--verify", "--hash", f"refs/remotes/origin/{branch}") or ""
    return fetched if fetched and (not local or repo.contains(fetched, local)) else local


def _joined(session: Session, repo: Repo, tip: str, base: str) -> str:
    if repo.contains(base, tip):
        return base
    name = session.state.base_branch
    if _was_copied_to(repo, tip, base):
        # A plain merge would take the client's later edits of that work for conflicts.
        return repo.commit(commits.tree_of(repo.root, base), [tip, base], repo.own_subject(f"Merge {name}"))
    with scratch(session.memory.key) as folder, checkout(repo, folder / CODE, tip) as worktree:
        return worktree.merge(base, name)


def _was_copied_to(repo: Repo, tip: str, base: str) -> bool:
    """Whether the base holds all of the branch's changes as other commits, after a squash or a rebase."""
    fork = ask(repo.root, "merge-base", tip, base)
    if not fork:
        return False
    squashed = repo.commit(commits.tree_of(repo.root, tip), [fork], "Compare with a squash")
    for commit in (squashed, tip):
        marks = {line[0] for line in git(repo.root, "cherry", base, commit).splitlines()}
        if marks == {"-"}:
            return True
    return False
