"""Keeping what an attempt had done when it was cut short, so that the next one starts from it on any machine."""

from contextlib import ExitStack
from pathlib import Path

from fde_engine.attempts.commands.variables import value_in_code
from fde_engine.attempts.do_work import Work, branch_of
from fde_engine.attempts.ending import end_attempt, end_unfinished
from fde_engine.attempts.run_worker import stopped_report
from fde_engine.attempts.task_folder import read_worker_file
from fde_engine.engagement.facts import Outcome, WorkKept
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError, Unreachable
from fde_engine.git.messages import Message
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import Worktree
from fde_engine.machine.live_folder import LiveFolder, LiveState, live_folders
from fde_engine.render.scaffolds import starting_text
from fde_engine.rules import steering
from fde_engine.session.session import Session


def end_without_submission(session: Session, attempt: Attempt, work: Work) -> Outcome:
    """End an attempt whose worker failed, asked, was turned away or was stopped."""
    report = work.report
    if report.status == "stopped":
        return end_stopped(session, attempt, work)
    if report.is_cut_short:
        keep(session, attempt, work)
    return end_unfinished(session, attempt, report)


def end_stopped(session: Session, attempt: Attempt, work: Work | None = None) -> Outcome:
    """End an attempt that was steered, cancelled or interrupted. With no `work`, what it has submitted is kept."""
    is_kept = keep(session, attempt, work)
    said = steering.unheard(session.state, attempt)
    cause = ""
    if said:
        cause = "It was cancelled." if said[-1].cancels else "It was steered."
    detail = f"{cause} {'The work so far is kept.' if is_kept else ''}"
    return end_attempt(session, attempt, "interrupted", detail=detail, report=work.report if work else None)


def keep(session: Session, attempt: Attempt, work: Work | None = None) -> bool:
    """Record the work, and say whether there was any. With no `work`, it is what the attempt has submitted."""
    present = session.state.attempts[attempt.id]
    if present.ended:
        return False
    if not attempt.task.is_code:
        fact = _kept_document(session, attempt, work.document) if work else None
    elif work:
        fact = _kept_code(session, attempt, work.commit)
    else:
        fact = _kept_code(session, attempt, present.submitted.commit) if present.submitted else None
    if fact and fact != session.state.kept.get(attempt.task):
        session.record(fact)
    return fact is not None


def _kept_document(session: Session, attempt: Attempt, text: bytes) -> WorkKept | None:
    given = starting_text(session.context.templates, session.engagement, attempt.task.id)
    if text.split() in ([], given.encode().split()):
        return None
    try:
        session.context.guard.check_revision(session.journal, attempt.task.document.path, text)
    except FdeError as error:
        session.context.warn(f"The unfinished {attempt.task} is not kept. {error.message}")
        return None
    return WorkKept(attempt=attempt.id, draft=session.journal.blobs.stage(text))


def _kept_code(session: Session, attempt: Attempt, commit: str) -> WorkKept | None:
    """Code that may not be stored stays on its attempt's branch, where the next worker on this machine can mend it."""
    repo = session.repo
    if not (repo and commit and repo.has(commit)):
        return None
    if commit == attempt.base:  # A worker that undid the earlier kept work must not be given it again.
        return WorkKept(attempt=attempt.id, commit=commit) if attempt.task in session.state.kept else None
    repo.set_branch(branch_of(session, attempt), commit)
    bundle = None
    try:
        if not (obstacle := value_in_code(session.engagement, repo, commit, attempt.base)):
            bundle = session.context.guard.bundle(repo, commit, [attempt.base])
    except Unreachable:
        raise
    except FdeError as error:
        obstacle = error.message
    if obstacle:
        session.context.warn(f"The unfinished work on {attempt.task} is kept on this machine only. {obstacle}")
    return WorkKept(attempt=attempt.id, commit=commit, bundle=session.journal.blobs.stage(bundle) if bundle else None)


def left_by_dead_process(session: Session, attempt: Attempt, repo: Repo | None) -> Work | None:
    """What a worker had done when the engine was killed. Ask before the task's folder is swept."""
    folder = LiveFolder.of(session.memory, attempt.id)
    state = folder.state()
    if state is None or folder.is_live:
        return None
    document = Path(state.document)
    is_plain_file = document.is_file() and not document.is_symlink()
    return Work(
        stopped_report(session.engagement, folder, state.usage),
        document=read_worker_file(document) if is_plain_file else b"",
        commit=_commit_left(session, state, repo) if repo else "",
    )


def _commit_left(session: Session, state: LiveState, repo: Repo) -> str:
    folder = Path(state.worktree)
    if folder.is_symlink() or not (state.worktree and (folder / ".git").is_file()):
        return ""
    try:
        with ExitStack() as clean_up:
            worktree = Worktree(repo, folder, state.base, clean_up)
            return worktree.commit_since(state.before, lambda: Message(f"Unfinished work on {state.task}"))[0]
    except FdeError as error:
        session.context.warn(f"The unfinished work on {state.task} cannot be read. {error.message}")
        return ""


def sweep_live_folders(session: Session) -> None:
    """Remove what dead processes left of attempts that have ended."""
    still_open = {LiveFolder.of(session.memory, attempt.id).path for attempt in session.state.open_attempts}
    for folder in live_folders(session.memory):
        if folder.path not in still_open and not folder.is_live:
            folder.remove()
