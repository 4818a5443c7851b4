"""Warnings that this machine differs from the store: edits that are not pushed, and code that has not arrived."""

from fde_engine.documents.catalog import DOCUMENT_PATHS
from fde_engine.errors import FdeError
from fde_engine.remedies import Notice, do
from fde_engine.session import mirror_sync
from fde_engine.session.session import Session


def unpushed_warnings(session: Session) -> list[Notice]:
    try:
        paths = mirror_sync.edits(session, session.mirror, DOCUMENT_PATHS)
    except FdeError as error:
        return [error.as_notice("In the mirror,")]
    if not paths:
        return []
    message = f"The mirror has edits to {', '.join(paths)} that are not pushed, so they do not count yet."
    return [Notice(message, do("push", session.slug))]


def behind_warnings(session: Session) -> list[Notice]:
    repo = session.repo
    if repo is None or not session.is_behind(repo):
        return []
    return [Notice("This machine lacks the newest code.", do("checkout", session.slug, str(repo.root)))]
