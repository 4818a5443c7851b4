"""Having a worker on this machine write a document or code."""

from contextlib import ExitStack
from typing import NamedTuple

from fde_engine.attempts.commands.set_up import set_up
from fde_engine.attempts.commands.variables import value_in_code
from fde_engine.attempts.commit_message import commit_message
from fde_engine.attempts.head_start import DOCUMENT_NOTE, HeadStart, kept_head_start, put_in_worktree
from fde_engine.attempts.live_attempt import in_hand
from fde_engine.attempts.read_only_code import code_to_read, read_only_checkout
from fde_engine.attempts.run_worker import run_worker
from fde_engine.attempts.task_folder import task_folder
from fde_engine.engagement.state import Attempt
from fde_engine.git import submodules
from fde_engine.git.repo import Repo
from fde_engine.remedies import Remedy
from fde_engine.render.scaffolds import starting_text
from fde_engine.rules import retries
from fde_engine.rules.next_step import task_step
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Report, Worker


class Work(NamedTuple):
    """What a worker produced. It is only a claim until the engine has judged it."""

    report: Report
    document: bytes = b""
    commit: str = ""
    heard: int = 0  # How many of the task's steerings an agent on the bus has followed.


def do_work(session: Session, attempt: Attempt, worker: Worker, repo: Repo | None, so_far: Work | None = None) -> Work:
    """`so_far` is unfinished work of this same attempt, which goes before any that the journal keeps."""
    if so_far and (so_far.document or so_far.commit):
        start = HeadStart(so_far.document, so_far.commit, attempt.started.base or "")
    else:
        start = kept_head_start(session, attempt, repo)
    if attempt.task.is_code:
        assert repo
        return _write_code(session, attempt, worker, repo, start)
    return _write_document(session, attempt, worker, repo, start)


def branch_of(session: Session, attempt: Attempt) -> str:
    """The branch that keeps an attempt's commit until its task is accepted."""
    return f"fde/{session.slug}/{attempt.task}-{attempt.id}"


def _write_document(session: Session, attempt: Attempt, worker: Worker, repo: Repo | None, start: HeadStart) -> Work:
    engagement, task = session.engagement, attempt.task
    number = retries.attempt_number(engagement, task)
    repo, commit = code_to_read(session, attempt, repo) or (None, "")
    with task_folder(session, task.kind, task.id, number, shows_code=bool(repo)) as folder, ExitStack() as stack:
        assert folder.output
        folder.output.write_text(starting_text(session.context.templates, engagement, task.id), "utf-8")
        notes = []
        if start.document:
            folder.output.write_bytes(start.document)
            notes.append(DOCUMENT_NOTE)
        if repo:
            stack.enter_context(read_only_checkout(session, repo, folder.code, commit))
            notes.append(
                f"The repo's code is in {folder.code / session.state.workdir}. Read it, and change nothing there."
            )
        failure = retries.last_failure(engagement, task)
        draft = session.blob(failure.ended.draft) if failure and failure.ended else None
        if draft:
            refused = folder.root / "refused.md"
            refused.write_bytes(draft)
            notes.append(f"The refused text, to which the line numbers refer, is in {refused}.")
        in_hand().show(document=str(folder.output))
        report = run_worker(session, task_step(engagement, task), worker, folder, folder.root, notes, repo)
        return Work(report, document=folder.written(folder.output))


def _write_code(session: Session, attempt: Attempt, worker: Worker, repo: Repo, start: HeadStart) -> Work:
    engagement, task, branch = session.engagement, attempt.task, branch_of(session, attempt)
    notes = []
    failure = retries.last_failure(engagement, task)
    if failure and failure.submitted and repo.has(failure.submitted.commit):
        notes.append(f"That attempt's code is not in this checkout. See it with `git show {failure.submitted.commit}`.")
    number = retries.attempt_number(engagement, task)
    with set_up(session, repo, attempt.base, attempt.base, task.kind, task.id, number, branch) as done:
        folder, worktree = done.folder, done.worktree
        if done.failed_step:
            if task.kind == "milestone":  # A prototype may have yet to write what the set-up needs.
                advice = Remedy("If the step is wrong, or this machine lacks something, stop and mend that first.")
                session.context.warn_once(f"Set-up fails before any work on {task}. {done.failed_step}\n", advice)
            notes.append(f"Set-up fails on this checkout, and must pass on yours. {done.failed_step}")
        modules = submodules.paths(worktree)
        if modules:
            notes.append(f"These are submodules, and no change inside one is kept: {', '.join(modules)}.")
        before = worktree.snapshot()
        if start.commit:
            notes += put_in_worktree(session, start, worktree)
        in_hand().show(worktree=str(folder.code), before=before)
        report = run_worker(session, task_step(engagement, task), worker, folder, folder.workdir, notes, repo)
        if not folder.code.is_dir():  # The worker removed its own checkout.
            return Work(report, commit=attempt.base)
        commit, left_out = worktree.commit_since(before, lambda: commit_message(session, task, folder, worktree))
        if edited := submodules.edited(worktree.folder, modules):
            cause = f"Changes inside the submodule {', '.join(edited)} are not kept, since it is another repo."
            session.context.warn(cause)
            report = report._replace(cause=f"{report.cause} {cause}".strip())
    in_hand().show(worktree="")
    repo.set_branch(branch, commit)
    if left_out:
        cause = f"Left out of the commit, as they are named like secrets: {', '.join(left_out)}."
        session.context.warn(cause)
        mend = "The code must work without them. Give any that holds no secret another name."
        report = report._replace(cause=f"{report.cause} {cause} {mend}".strip())
    if report.status == "submitted" and (cause := value_in_code(engagement, repo, commit, attempt.base)):
        report = report._replace(status="failed", cause=cause)
    return Work(report, commit=commit)
