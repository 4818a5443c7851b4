"""A worker's attempt at a document."""

from fde_engine import guard
from fde_engine.engagement import attempts
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.events import AttemptStarted, Outcome
from fde_engine.engagement.steps import Step
from fde_engine.engagement.validation import validate
from fde_engine.errors import FdeError
from fde_engine.operations import attempting, opening
from fde_engine.operations.session import Session
from fde_engine.operations.task_folder import task_folder
from fde_engine.views.ownership import own_part
from fde_engine.views.scaffolds import scaffold
from fde_engine.workers.protocol import Worker


def write_document(session: Session, step: Step, worker: Worker, attempt: AttemptStarted) -> Outcome:
    name, engagement = step.id, session.engagement
    given = engagement.texts[name]
    if not given.strip():
        given = scaffold(session.context.templates, engagement, name)
    with task_folder(session, "document", name, attempting.number(session, name)) as folder:
        assert folder.output
        folder.output.write_text(given, "utf-8")
        notes = []
        failure = attempts.last_failure(engagement, name)
        if draft := failure and failure.ended and session.blob(failure.ended.draft):
            (folder.root / "refused.md").write_bytes(draft)
            notes.append(f"The refused text, to which the line numbers refer, is in {folder.root / 'refused.md'}.")
        report = attempting.assign(session, step, worker, folder, folder.root, *notes)
        written = folder.output.read_bytes() if folder.output.is_file() else b""

    with opening.edit(session.context, session.slug, push=True) as now:
        if report.status != "submitted":
            return attempting.end(now, attempt, report.status, detail=attempting.cause(report), output=report.output)
        path = AUTHORED[name].path
        try:
            own = own_part(now.state, path, written) or b""
            if not now.context.allow_secrets:
                guard.check_file(path, own, lambda: given.encode())
        except FdeError as error:
            return attempting.end(now, attempt, "failed", detail=f"{error.message} {error.hint}", output=report.output)
        if attempting.is_superseded(now, attempt):
            return attempting.end(now, attempt, "superseded", output=report.output, draft=own)
        text = own.decode(errors="replace")
        if step.blockers and text.split() == given.split():
            detail = f"The worker left {path} as it was given."
            return attempting.end(now, attempt, "failed", detail=detail, output=report.output)
        if blockers := validate(now.engagement.with_text(name, text), name):
            detail = "\n".join(str(blocker) for blocker in blockers)
            return attempting.end(now, attempt, "failed", detail=detail, output=report.output, draft=own)
        return attempting.end(now, attempt, "accepted", now.revision(path, own), output=report.output)
