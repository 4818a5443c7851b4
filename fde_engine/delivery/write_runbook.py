"""Having a worker write the runbook. It is accepted on its form, and tested only once a person trusts its commands."""

from fde_engine.attempts.attempt import new_attempt
from fde_engine.attempts.do_work import Work, do_work
from fde_engine.attempts.ending import end_attempt, end_unfinished
from fde_engine.delivery.runbook_rules import problem_lines, read_runbook
from fde_engine.documents.catalog import RUNBOOK
from fde_engine.engagement.facts import Outcome
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.git.repo import Repo
from fde_engine.rules.lessons import quoting_fault
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Worker


def attempt_runbook(context: Context, slug: str, worker: Worker, repo: Repo) -> Outcome:
    with open_to_edit(context, slug) as at_start:
        started = new_attempt(at_start, Task.from_id(RUNBOOK.name), worker.name)
        at_start.record(started)
    attempt = at_start.state.attempts[started.attempt]
    try:
        work = do_work(at_start, attempt, worker, repo)
    except (FdeError, KeyboardInterrupt) as error:
        with open_to_edit(context, slug) as session:
            end_attempt(session, attempt, "unstarted" if isinstance(error, FdeError) else "interrupted")
        raise
    with open_to_edit(context, slug, push=True) as session:
        if work.report.status != "submitted":
            return end_unfinished(session, attempt, work.report)
        if session.state.blob(RUNBOOK.path) != at_start.state.blob(RUNBOOK.path):  # A person wrote it meanwhile.
            return end_attempt(session, attempt, "superseded", report=work.report)
        return _judge(session, attempt, work)


def _judge(session: Session, attempt: Attempt, work: Work) -> Outcome:
    written, report = work.document, work.report
    try:
        session.context.guard.check_revision(session.journal, RUNBOOK.path, written)
    except FdeError as error:
        return end_attempt(session, attempt, "failed", detail=session.context.wording.error(error), report=report)
    if written == session.content(RUNBOOK.path):
        detail = f"The worker left {RUNBOOK.path} as it was given."
        return end_attempt(session, attempt, "failed", detail=detail, report=report)
    if problems := problem_lines(read_runbook(written)):
        return end_attempt(session, attempt, "failed", detail="\n".join(problems), report=report, draft=written)
    if fault := quoting_fault(session.engagement, RUNBOOK.path, written.decode(errors="replace")):
        return end_attempt(session, attempt, "failed", detail=fault, report=report, draft=written)
    session.look_at([RUNBOOK.path])
    return end_attempt(session, attempt, "accepted", session.revision(RUNBOOK.path, written), report=report)
