"""Telling a view that a sync client, an editor or a crash left half written from one that somebody edited."""

from contextlib import suppress

from fde_engine.documents.catalog import DOCUMENT_PATHS
from fde_engine.engagement.facts import Revised
from fde_engine.errors import Damaged
from fde_engine.session import views
from fde_engine.session.ownership import SHARED, has_whole_block
from fde_engine.session.session import Session

_PADDING = b"\0 \t\r\n"
_LATEST_VERSIONS = 3  # A view may have been out of date when it was cut, but seldom by more than this.


def is_fragment(session: Session, path: str, data: bytes) -> bool:
    """Whether the bytes are blank, or are the start of a known version and stop where no editor would.

    A cut at a line end looks just like the deletion of the last lines, so it is no fragment. It is imported,
    and `cut_from` heals it.
    """
    if is_blank(data):
        return True
    written = data.rstrip(b"\0")
    for whole in _known_versions(session, path):
        if whole.startswith(written) and len(written) < len(whole):
            is_unfilled = written != data
            lacks_block = path in SHARED and not has_whole_block(written)
            if is_unfilled or lacks_block or b"\0" in whole or not _is_line_end(whole, len(written)):
                return True
    return False


def is_blank(data: bytes) -> bool:
    return not data.removeprefix(b"\xef\xbb\xbf").strip(_PADDING)


def has_holes(session: Session, path: str, data: bytes) -> bool:
    """Whether a file that was text holds a run of NULs, as it does where room was made for it and not yet filled."""
    if b"\0" * 4 not in data:
        return False
    return path in DOCUMENT_PATHS or any(b"\0" not in whole for whole in _known_versions(session, path)[:1])


def is_start_of(part: bytes, whole: bytes) -> bool:
    return len(part.rstrip(b"\0")) < len(whole.rstrip(b"\0")) and whole.startswith(part.rstrip(_PADDING))


def cut_from(session: Session, path: str, whole: bytes, blob: str) -> str | None:
    """The key of the imported revision that cut this known version short, if one did and it was never healed."""
    later: list[tuple[str, Revised]] = []
    for key, revision in session.state.files[path].versions.items():
        later.append((key, revision))
        if revision.blob == blob:
            later = []
    cut = None
    with suppress(Damaged):
        for key, revision in later:
            if revision.origin != "outside" or not revision.blob:
                break
            if not is_start_of(session.journal.blobs.read(revision.blob), whole):
                break
            cut = key
    return cut


def _is_line_end(whole: bytes, position: int) -> bool:
    return whole[position - 1] in b"\r\n" or whole[position] in b"\r\n"


def _known_versions(session: Session, path: str) -> list[bytes]:
    """The view as the engine would write it now, and the latest versions in the journal, newest first."""
    if not session.state.history:
        return []
    lineage = session.state.files.get(path)
    blobs = [revision.blob for revision in lineage.versions.values()] if lineage else []
    found = []
    with suppress(Damaged):
        found.append(views.view(session, path))
        for blob in reversed(blobs[-_LATEST_VERSIONS:]):
            found.append(session.blob(blob))
    return [data for data in found if data]
