"""What each view in the store means for the journal: nothing, a new revision, or the return of an earlier one."""

from pathlib import PurePosixPath

from fde_engine.documents.catalog import DOCUMENT_PATHS, STATE_FILE
from fde_engine.documents.conflicted_copies import original_of
from fde_engine.engagement.facts import Revised
from fde_engine.errors import FdeError
from fde_engine.hashing import blob_id
from fde_engine.render import markers, state_file
from fde_engine.secret_patterns import Secret
from fde_engine.session.outside import half_written, withheld
from fde_engine.session.ownership import SHARED, engine_part_is_cut, own_part
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.store.journal.eraser import erased
from fde_engine.store.names import folded


def outside_edits(session: Session) -> list[Revised]:
    """The revisions that the views call for. A view that calls for none is rewritten later, unless it is withheld."""
    session.look_at(filter(layout.is_safe, [*session.state.conflicts(), *_strays_beside_documents(session)]))
    revisions = [_revision(session, path, data) for path, data in sorted(session.views.items())]
    return [revision for revision in revisions if revision]


def is_needless_copy(session: Session, path: str, data: bytes) -> bool:
    """Whether this is a sync client's conflicted copy that holds nothing which the journal has not seen."""
    original = original_of(path)
    if original is None or session.state.blob(path):
        return False
    if half_written.is_fragment(session, original, data):
        return True
    if original in SHARED and markers.block_was_edited(data):
        return False
    try:
        own = own_part(session.state, original, data)
    except FdeError:
        return False
    return own is None or session.state.has_held(original, blob_id(own))


def _revision(session: Session, path: str, data: bytes | None) -> Revised | None:
    if path in session.state.sources or path in session.withheld:
        return None
    if data is None:
        is_copy_removed = original_of(path) and _was_conflict_shown(session, path)
        return session.revision(path, None, "merge") if is_copy_removed else None
    is_text = True
    try:
        own = own_part(session.state, path, data)
    except FdeError as error:
        own = data  # A document that is too large is imported, and then blocks the gates until it is mended.
        is_text = error.code != "not-text"
    if own is None:
        return None
    if not session.state.has_held(path, blob_id(own)):  # A view from before a redaction is then only a stale one.
        own = erased(session.journal.erasers, own)
    if session.state.has_held(path, blob_id(own)):
        return _restoration(session, path, own)
    if session.is_view_of_namesake(path, blob_id(own)) or is_needless_copy(session, path, data):
        return None
    if half_written.is_fragment(session, path, data):
        if session.state.blob(path):
            session.context.warn_once(f"In the store, {path} is empty or cut short. The whole version stands.")
        return None
    if not is_text or half_written.has_holes(session, path, data):
        withheld.withhold(session, path, f"{path} is half written, or is not text.", "Save it as text, or delete it.")
        return None
    if engine_part_is_cut(path, data):  # It is set aside before it is rewritten.
        return None
    return _new_version(session, path, own)


def _new_version(session: Session, path: str, own: bytes) -> Revised | None:
    try:
        session.context.guard.check_revision(session.journal, path, own)
    except Secret as error:
        withheld.withhold(session, path, error.message, "Take it out.")
        return None
    if original := original_of(path):
        message = f"{path} is a conflicted copy of {original}, with text that the engagement lacks."
        session.context.warn_once(f"{message} Keep what is right of it, then delete the copy.")
    return session.revision(path, own, "outside", withheld.version_behind(session, path))


def _restoration(session: Session, path: str, own: bytes) -> Revised | None:
    """A known version in a view is merely stale, unless it resolves a conflict or makes a cut file whole again.

    Its origin is "merge", because the fold takes an "outside" revision with known content for an echo of that.
    """
    blob = blob_id(own)
    if blob == session.state.blob(path):
        return None
    if _was_conflict_shown(session, path):
        return session.revision(path, own, "merge")
    if cut := half_written.cut_from(session, path, own, blob):
        return session.revision(path, own, "merge", (cut,))  # Whatever was built on the cut is then merged with it.
    return None


def _was_conflict_shown(session: Session, path: str) -> bool:
    """Whether the file is in conflict and its view has held that conflict, so that only a person can have changed it.

    engagement.md is written after the views of conflicts, so its heads show that those were written. Without a
    lock, a slower writer may since have put an old view back, so there it counts only for an imported conflict.
    """
    revision = session.state.revision(path)
    if not revision or not revision.conflict:
        return False
    if revision.origin != "outside" and not session.store.root:
        return False
    is_published = state_file.heads(session.views[STATE_FILE] or b"") == session.journal.heads
    return is_published and withheld.version_behind(session, path) == session.tips(path)


def _strays_beside_documents(session: Session) -> list[str]:
    """Conflicted copies, and documents under a name in another case. Only a local folder is cheap enough to list."""
    if not session.store.root or not session.state.history:
        return []
    top = session.store.listing(session.root)
    paths = list(top.files)
    for folder in top.folders:
        if any(PurePosixPath(document).parent.name == folded(folder) for document in DOCUMENT_PATHS):
            paths += [f"{folder}/{name}" for name in session.store.listing(f"{session.root}/{folder}").files]
    return [path for path in paths if original_of(path) or folded(path) in DOCUMENT_PATHS]
