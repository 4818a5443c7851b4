"""Starting a worker from what an earlier one left unfinished.

Kept code is put in the worktree as changes that are not committed. It is never a base, so all of it is judged as new.
"""

from typing import NamedTuple

from fde_engine.engagement.facts import WorkKept
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError, Unreachable
from fde_engine.git import bundles, commits
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE, scratch
from fde_engine.git.worktree import Worktree, checkout
from fde_engine.rules import steering
from fde_engine.session.session import Session

_CUT_SHORT = "Earlier work on this task was cut short."
_GO_ON = "Nobody has judged it. Check it, change what is wrong, and go on from there."
DOCUMENT_NOTE = f"{_CUT_SHORT} The file that you are to write holds what was done. {_GO_ON}"


class HeadStart(NamedTuple):
    document: bytes = b""
    commit: str = ""
    base: str = ""  # What that commit was built on.


def kept_head_start(session: Session, attempt: Attempt, repo: Repo | None) -> HeadStart:
    kept = steering.kept_for(session.engagement, attempt.task)
    if kept is None:
        return HeadStart()
    try:
        if not (repo and kept.commit):
            return HeadStart(document=session.blob(kept.draft) or b"")
        return _kept_code(session, kept, repo)
    except Unreachable:
        raise
    except FdeError as error:
        session.context.warn(f"{attempt.task} starts afresh, without its unfinished work. {error.message}")
        return HeadStart()


def _kept_code(session: Session, kept: WorkKept, repo: Repo) -> HeadStart:
    commit, base = kept.commit or "", session.state.attempts[kept.attempt].base
    if kept.bundle and not repo.has(commit):
        bundles.unpack(repo, session.journal.blobs.read(kept.bundle))
    if not (repo.has(commit) and repo.has(base)):
        raise FdeError("missing", "Only the machine that did it has it.", "")
    return HeadStart(commit=commit, base=base)


def put_in_worktree(session: Session, start: HeadStart, worktree: Worktree) -> list[str]:
    """Write the kept changes into a worktree, and return what its worker is to be told."""
    if start.commit == start.base:
        return []
    notes = [
        f"{_CUT_SHORT} What was done is in this checkout, not committed: see `git status`. "
        f"Set-up ran without it. {_GO_ON} It is judged as part of your work."
    ]
    tree = commits.tree_of(worktree.repo.root, start.commit)
    if start.base != worktree.base:
        with scratch(session.memory.key) as folder, checkout(worktree.repo, folder / CODE, worktree.base) as current:
            tree = current.tree_with_changes(start.base, tree)
        notes.append(
            "Other code has landed since. Where both changed the same lines, the newer code stands. "
            f"To see all of the earlier work, run `git diff {start.base[:12]} {start.commit[:12]}`."
        )
    worktree.write_files(tree)
    return notes
