"""Doing a delegated attempt, from its claim to the work that is handed back."""

from fde_engine.attempts.commands.variables import require_variables_for
from fde_engine.attempts.do_work import Work
from fde_engine.attempts.finished_work import finished_work, keeping, sweep_finished_work
from fde_engine.attempts.unfinished_work import left_by_dead_process, sweep_live_folders
from fde_engine.delegation.delegate import handback_path
from fde_engine.delegation.desk import Desk, Handled, erased_report, erasers_now
from fde_engine.delegation.own_clone import clone_to_read, clone_to_work_in, own_repo
from fde_engine.delegation.questions import ask
from fde_engine.delegation.steered_work import store_unfinished, work_on
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError, Unreachable
from fde_engine.git import bundles
from fde_engine.git.repo import Repo
from fde_engine.session.session import Session
from fde_engine.store.journal.eraser import erased
from fde_engine.workers.protocol import Report


def do_attempt(desk: Desk, session: Session, attempt: Attempt) -> Handled:
    left = left_by_dead_process(session, attempt, own_repo(session))
    repo = clone_to_work_in(session) if attempt.task.is_code else clone_to_read(session)
    require_variables_for(session.engagement, attempt.task)
    sweep_finished_work(session)
    sweep_live_folders(session)
    with desk.claim(attempt.started.ticket, attempt.started.lease):
        work = finished_work(session, attempt, repo)
        work = work or work_on(session, attempt, repo, desk.workers_by_headroom(), left)
        with keeping(session, attempt, work):
            desk.require_held(attempt.started.ticket)
            erasers = erasers_now(session)
            work = work._replace(document=erased(erasers, work.document))
            report = erased_report(erasers, work.report)
            if report.is_cut_short:
                store_unfinished(session, attempt, repo, work)
            if report.status == "asked":
                ask(session, attempt, report.cause)
                return Handled(attempt.started.ticket, "asked", report.cause)
            if report.status == "submitted":
                report = _hand_back(session, attempt, work._replace(report=report), repo)
            return desk.respond(attempt.started.ticket, report, work.heard)


def _hand_back(session: Session, attempt: Attempt, work: Work, repo: Repo | None) -> Report:
    """Store the document, or a bundle of any new commits. Work that cannot be stored makes the report a failure."""
    guard = session.context.guard
    try:
        if repo and attempt.task.is_code:
            bundles.check_size(repo, work.commit, attempt.base)
            data = guard.bundle(repo, work.commit, [attempt.base])
        else:
            data = work.document
            guard.check_revision(session.journal, attempt.task.document.path, data)
        if data is not None:
            session.store.write(handback_path(attempt), data)
    except Unreachable:
        raise
    except FdeError as error:
        return work.report._replace(status="failed", cause=error.message)
    return work.report
