"""A delegated attempt's worker. A note, a fall-back or an answer restarts it on its work so far."""

from collections.abc import Sequence
from contextlib import suppress

from fde_engine.attempts.commands.variables import value_in_code
from fde_engine.attempts.do_work import Work, do_work
from fde_engine.attempts.ending import is_superseded
from fde_engine.attempts.listener import Listener
from fde_engine.attempts.live_attempt import Stopped, live_attempt
from fde_engine.engagement.facts import Usage
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError, Unreachable
from fde_engine.git import bundles
from fde_engine.git.repo import Repo
from fde_engine.rules import cost
from fde_engine.session.open import open_to_read
from fde_engine.session.session import Session
from fde_engine.store.journal.eraser import erased
from fde_engine.store.layout import HANDBACK
from fde_engine.workers.protocol import Report, Worker

STOPPED = Report("stopped", "")


def unfinished_path(attempt: Attempt) -> str:
    """It is not where finished work goes, so that no lead can take it for a submission."""
    return f"{HANDBACK}/{attempt.id}/unfinished"


def work_on(
    session: Session, attempt: Attempt, repo: Repo | None, workers: Sequence[Worker], left: Work | None
) -> Work:
    """`left` is what a killed `work` left on this machine."""
    work = left if left and (left.commit or left.document) else _stored(session, attempt, repo)
    listener = Listener()
    while attempt.task not in session.state.cancelled and not is_superseded(session, attempt):
        heard = len(session.state.steerings.get(attempt.task, []))
        with live_attempt(session, attempt, listener) as live:
            live.heard = heard
            for worker in workers:
                work = _continued(session, attempt, repo, worker, work)
                if not work.report.is_vendor_trouble:
                    break
            if live.interruption:
                store_unfinished(open_to_read(session.context, session.slug), attempt, repo, work)
        if work.report.status != "stopped":
            return work._replace(heard=heard)
        session = open_to_read(session.context, session.slug)
    return work._replace(report=work.report._replace(status="stopped"))


def store_unfinished(session: Session, attempt: Attempt, repo: Repo | None, work: Work) -> None:
    guard, data = session.context.guard, None
    try:
        if work.document:
            data = erased(session.journal.erasers, work.document)
            guard.check_revision(session.journal, attempt.task.document.path, data)
        elif repo and work.commit and not value_in_code(session.engagement, repo, work.commit, attempt.base):
            data = guard.bundle(repo, work.commit, [attempt.base])
        if data:
            session.store.write(unfinished_path(attempt), data)
    except Unreachable:
        raise
    except FdeError as error:
        session.context.warn(f"The unfinished work on {attempt.task} is not kept. {error.message}")


def _stored(session: Session, attempt: Attempt, repo: Repo | None) -> Work:
    data = session.store.read(unfinished_path(attempt)) or b""
    if not attempt.task.is_code:
        return Work(STOPPED, document=data)
    if repo and data:
        with suppress(FdeError):  # A bundle that cannot be used only loses the head start.
            return Work(STOPPED, commit=bundles.unpack(repo, data))
    return Work(STOPPED)


def _continued(session: Session, attempt: Attempt, repo: Repo | None, worker: Worker, so_far: Work) -> Work:
    try:
        work = do_work(session, attempt, worker, repo, so_far)
    except Stopped:  # In the set-up, before the worker began.
        return so_far._replace(report=so_far.report._replace(status="stopped"))
    usage = work.report.usage
    total = cost.total_of([so_far.report.usage, usage])._asdict()
    figures = {name: total[name] for name in Usage.model_fields if name in total}
    return work._replace(report=work.report._replace(usage=usage.model_copy(update=figures)))
