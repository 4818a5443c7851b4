"""A worker's attempt at a document."""

from fde_engine import guard
from fde_engine.engagement import adapting, attempts
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.events import AttemptStarted, Outcome
from fde_engine.engagement.steps import task_step
from fde_engine.engagement.validation import validate
from fde_engine.errors import FdeError
from fde_engine.operations import attempting, opening
from fde_engine.operations.context import Context
from fde_engine.operations.session import Session
from fde_engine.operations.task_folder import task_folder
from fde_engine.views.ownership import own_part
from fde_engine.views.scaffolds import scaffold
from fde_engine.workers.protocol import Report, Worker


def write_document(session: Session, name: str, worker: Worker) -> tuple[Report, bytes]:
    engagement, given = session.engagement, starting_text(session, name)
    step = task_step(engagement, name)
    with task_folder(session, "document", name, attempting.number(session, name)) as folder:
        assert folder.output
        folder.output.write_text(given, "utf-8")
        notes = []
        failure = attempts.last_failure(engagement, name)
        if draft := failure and failure.ended and session.blob(failure.ended.draft):
            (folder.root / "refused.md").write_bytes(draft)
            notes.append(f"The refused text, to which the line numbers refer, is in {folder.root / 'refused.md'}.")
        report = attempting.assign(session, step, worker, folder, folder.root, *notes)
        return report, folder.output.read_bytes() if folder.output.is_file() else b""


def starting_text(session: Session, name: str) -> str:
    text = session.engagement.texts[name]
    return text if text.strip() else scaffold(session.context.templates, session.engagement, name)


def submit(context: Context, slug: str, attempt: AttemptStarted, report: Report, written: bytes) -> Outcome:
    with opening.edit(context, slug, push=True) as now:
        name, given = attempt.task, starting_text(now, attempt.task)
        if report.status != "submitted":
            return attempting.end(now, attempt, report.status, detail=attempting.cause(report), report=report)
        path = AUTHORED[name].path
        try:
            own = own_part(now.state, path, written) or b""
            if not now.context.allow_secrets:
                guard.check_file(path, own, lambda: given.encode())
        except FdeError as error:
            return attempting.end(now, attempt, "failed", detail=f"{error.message} {error.hint}", report=report)
        if attempting.is_superseded(now, attempt):
            return attempting.end(now, attempt, "superseded", report=report, draft=own)
        text = own.decode(errors="replace")
        if (now.state.unanswered_reason or task_step(now.engagement, name).blockers) and text.split() == given.split():
            detail = f"The worker left {path} as it was given."
            return attempting.end(now, attempt, "failed", detail=detail, report=report)
        revised = now.engagement.with_text(name, text)
        if faults := [*map(str, validate(revised, name)), *adapting.oversteps(now.engagement, revised)]:
            return attempting.end(now, attempt, "failed", detail="\n".join(faults), report=report, draft=own)
        revisions = [now.revision(path, own)] if own != now.content(path) else []
        return attempting.end(now, attempt, "accepted", *revisions, report=report)
