"""A checkout for the author of a document to read. Nothing that is done to it is kept."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fde_engine.documents.catalog import RUNBOOK
from fde_engine.engagement.state import Attempt
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import checkout
from fde_engine.session.code.submodules_and_lfs import complete_worktree
from fde_engine.session.code.surveying import repo_at_hand
from fde_engine.session.session import Session

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def code_to_read(session: Session, attempt: Attempt, repo: Repo | None) -> tuple[Repo, str] | None:
    """The repo and the commit to show, if there is any code. An agent on the bus has only the code that was saved."""
    if repo and attempt.task.id == RUNBOOK.name:  # It is written for the code that is delivered.
        return repo, session.state.heads[0].commit
    if session.state.survey and not attempt.is_delegated:
        repo = repo_at_hand(session)
    if repo is None:
        return None
    if attempt.is_delegated or session.is_behind(repo):
        commit = next(iter(repo.present([head.commit for head in session.state.heads])), None)
    else:
        commit = repo.recent_head
    return (repo, commit) if commit and repo.code_tree(commit) else None


@contextmanager
def read_only_checkout(session: Session, repo: Repo, folder: Path, commit: str) -> Iterator[None]:
    with checkout(repo, folder, commit) as worktree:
        complete_worktree(session, worktree)
        # The folders stay writable, so that whoever sweeps up after a killed run can remove them.
        for parent, _, names in os.walk(folder):
            for file in (Path(parent, name) for name in names):
                if stat.S_ISREG(mode := file.lstat().st_mode):
                    file.chmod(mode & ~_WRITABLE)
        yield
