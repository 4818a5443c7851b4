"""What an attempt has changed: in its folder while it runs, and from the record afterwards."""

from difflib import unified_diff
from pathlib import Path

from fde_engine.attempts.commands.variables import redacted
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError
from fde_engine.git.command import git
from fde_engine.git.folder_diff import folder_diff
from fde_engine.machine.live_folder import LiveState
from fde_engine.session.session import Session
from fde_engine.store.journal.eraser import erased_text

_MOST_CHARACTERS = 2_000_000


def work_diff(session: Session, attempt: Attempt | None, live: LiveState | None) -> str:
    """A diff, or a sentence that says why there is none. A worker's files have passed no guard, so it is redacted."""
    if attempt is None:
        return "No worker has had this task."
    diff = _code_diff(session, attempt, live) if attempt.task.is_code else _document_diff(session, attempt, live)
    if len(diff) > _MOST_CHARACTERS:
        diff = diff[:_MOST_CHARACTERS].rpartition("\n")[0] + "\nThe rest is too long to show."
    return erased_text(session.journal.erasers, redacted(session.engagement, diff)) or "No change to show."


def _code_diff(session: Session, attempt: Attempt, live: LiveState | None) -> str:
    repo = session.repo
    if live and live.worktree and live.before:
        try:
            return folder_diff(Path(live.worktree), live.before)
        except FdeError as error:  # A file that goes while git reads it fails this look, and not the next.
            return error.message
    kept = session.state.kept.get(attempt.task)
    commit = attempt.submitted.commit if attempt.submitted else kept and kept.commit
    if not commit:
        return ""
    if not (repo and repo.has(commit)):
        return f"The commit {commit[:10]} is not on this machine."
    return git(repo.root, "diff-tree", "--patch", "--find-renames", attempt.base, commit)


def _document_diff(session: Session, attempt: Attempt, live: LiveState | None) -> str:
    path = attempt.task.document.path
    started = next(entry for entry in session.state.entries if entry.fact is attempt.started)
    old = session.blob(started.documents.get(attempt.task.id)) or b""
    if live and live.document:
        new = _draft(Path(live.document)) or old
    elif attempt.outcome == "accepted":
        new = session.content(path) or b""
    else:
        new = session.blob(attempt.ended.draft if attempt.ended else None) or old
    old_lines, new_lines = (text.decode(errors="replace").splitlines() for text in (old, new))
    return "\n".join(unified_diff(old_lines, new_lines, path, path, lineterm=""))


def _draft(file: Path) -> bytes:
    """A link is not followed, since the worker may be confined and the console is not."""
    if file.is_symlink() or file.parent.is_symlink() or not file.is_file():
        return b""
    with file.open("rb") as opened:
        return opened.read(_MOST_CHARACTERS)
