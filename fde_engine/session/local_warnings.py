"""Warnings about this machine: edits that are not pushed, names that clash, and code that has not arrived."""

from fde_engine.documents.catalog import DOCUMENT_PATHS
from fde_engine.documents.conflicted_copies import original_of
from fde_engine.errors import FdeError
from fde_engine.remedies import Notice, do
from fde_engine.session import mirror_sync
from fde_engine.session.session import Session


def unpushed_warnings(session: Session) -> list[Notice]:
    """What the user may take to count, and does not."""
    present = session.mirror.paths()
    warnings = mirror_sync.name_warnings(session, present)
    try:
        paths = mirror_sync.edits(session, session.mirror, [*DOCUMENT_PATHS, *filter(original_of, present)])
    except FdeError as error:
        return [*warnings, error.as_notice("In the mirror,")]
    if paths:
        message = f"The mirror has edits to {', '.join(paths)} that are not pushed, so they do not count yet."
        warnings.append(Notice(message, do("push", session.slug)))
    return warnings


def behind_warnings(session: Session) -> list[Notice]:
    repo = session.repo
    if repo is None or not session.is_behind(repo):
        return []
    if repo.lacks_work_branch and all(repo.has(head.commit) for head in session.state.heads):
        return []  # A branch is often deleted once it is merged. It is made again when it is needed.
    return [Notice("This machine lacks the newest code.", do("checkout", session.slug, str(repo.root)))]
