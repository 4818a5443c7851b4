"""The user's part of a file: what the journal stores of it."""

from fde_engine import limits
from fde_engine.documents.catalog import DOCUMENT_PATHS, DOCUMENTS, STATE_FILE
from fde_engine.engagement.state import State
from fde_engine.errors import FdeError
from fde_engine.hashing import blob_id
from fde_engine.render import markers, state_file
from fde_engine.text import decode

SHARED = {STATE_FILE, *(document.path for document in DOCUMENTS.values() if not document.letters)}


def own_part(state: State, path: str, data: bytes | None) -> bytes | None:
    """Documents become UTF-8 with LF, less the engine's text. Any other file stays byte for byte."""
    if data is None or path not in DOCUMENT_PATHS or state.has_held(path, blob_id(data)):
        return data
    # Nearly every read meets a file just as the engine wrote it, which needs no detection of encoding.
    known = _strip(path, data.decode(errors="replace"))
    if known is None or state.has_held(path, blob_id(known)):
        return known
    limits.check_document(path, known)
    text = decode(data)
    if text is None or "\0" in text:
        raise FdeError("not-text", f"{path} is not a text file.", "Save it as plain text, in UTF-8.")
    return _strip(path, text)


def _strip(path: str, text: str) -> bytes | None:
    if path not in SHARED:
        return text.encode()
    own = state_file.parse(text).own if path == STATE_FILE else markers.without_block(text)
    return own.encode() or None
