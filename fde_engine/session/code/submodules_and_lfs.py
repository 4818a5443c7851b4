"""Files that a commit only points to, in submodules and in LFS: getting them, and saying which will be missing."""

from pathlib import Path

from fde_engine.git import lfs, submodules, versions
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import Worktree
from fde_engine.remedies import Remedy
from fde_engine.session.session import Session


def complete_worktree(session: Session, worktree: Worktree) -> None:
    repo = worktree.repo
    if submodules.paths(worktree):
        _warn_of_submodules(session, submodules.check_out(worktree.folder, repo.root))
    _warn_of_pointers(session, repo, worktree.base, worktree.folder)


def complete_new_repo(session: Session, repo: Repo) -> None:
    _warn_of_submodules(session, submodules.set_up_for_good(repo.root))
    _warn_of_pointers(session, repo, repo.recent_head, repo.root)


def warn_of_what_is_not_saved(session: Session, repo: Repo, commit: str) -> None:
    files = versions.files_of(repo, commit)
    if modules := [path for path, entry in files.items() if entry.mode == submodules.MODE]:
        message = f"The store gets only a pointer to each submodule: {_some(modules)}."
        session.context.warn_once(message, Remedy("Another machine fetches it from its address in .gitmodules."))
    if large := lfs.paths(repo, commit):
        message = f"The store gets only a pointer to each file in Git LFS: {_some(large)}."
        advice = "Another machine fetches it from the repo's remote, so send new ones there with `git lfs push`."
        session.context.warn_once(message, Remedy(advice))


def _warn_of_submodules(session: Session, missing: dict[str, str]) -> None:
    for path, cause in missing.items():
        remedy = Remedy("Check it out in your repo with `git submodule update --init --recursive`.")
        session.context.warn_once(f"The submodule {path} will be missing, as git cannot get it: {cause}", remedy)


def _warn_of_pointers(session: Session, repo: Repo, commit: str, folder: Path) -> None:
    if pointers := lfs.still_pointers(repo, commit, folder):
        message = f"The content of these files in Git LFS will be missing: {_some(pointers)}."
        remedy = Remedy("Install git-lfs, then run `git lfs install` and `git lfs fetch` in your repo.")
        session.context.warn_once(message, remedy)


def _some(paths: list[str]) -> str:
    named = ", ".join(paths[:5])
    return f"{named} and {len(paths) - 5:,} more" if len(paths) > 5 else named
