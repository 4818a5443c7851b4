"""Giving a new worktree what git leaves out of it: submodules, and a workdir that holds no file yet."""

from pathlib import PurePosixPath

from fde_engine.errors import FdeError
from fde_engine.git import versions
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import Worktree
from fde_engine.session.code.submodules_and_lfs import complete_worktree
from fde_engine.session.session import Session


def make_whole(session: Session, worktree: Worktree) -> None:
    if obstacle := workdir_obstacle(session, worktree.repo, worktree.base):
        raise FdeError("no-workdir", obstacle, "Make it a folder again, and commit that.")
    (worktree.folder / session.state.workdir).mkdir(parents=True, exist_ok=True)
    complete_worktree(session, worktree)


def workdir_obstacle(session: Session, repo: Repo, commit: str) -> str:
    """Why commands cannot start in the workdir of this commit, or nothing if they can."""
    if not session.state.workdir:
        return ""
    workdir, files = PurePosixPath(session.state.workdir), versions.files_of(repo, commit)
    for path in map(str, (workdir, *workdir.parents)):
        if path in files:
            return f"Commands start in {workdir}, but in commit {commit[:10]}, {path} is not a folder."
    return ""
