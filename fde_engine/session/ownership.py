"""The user's part of a file: what the journal stores of it."""

from fde_engine import limits
from fde_engine.documents.catalog import DOCUMENT_PATHS, DOCUMENTS, STATE_FILE
from fde_engine.engagement.state import State
from fde_engine.errors import FdeError
from fde_engine.git.merge_file import has_markers, sides
from fde_engine.hashing import blob_id
from fde_engine.render import markers, state_file
from fde_engine.text import decode

# The files that the engine writes a part of, and the user may write the rest of.
SHARED = {STATE_FILE, *(document.path for document in DOCUMENTS.values() if not document.letters)}
_BLOCK_BEGINS = "<!-- fde-engine:begin"


def own_part(state: State, path: str, data: bytes | None) -> bytes | None:
    """Documents become UTF-8 with LF, less the engine's text. Any other file stays byte for byte."""
    if data is None or path not in DOCUMENT_PATHS or state.has_held(path, blob_id(data)):
        return data
    # Nearly every read meets a file just as the engine wrote it, which needs no detection of encoding.
    own = _without_engine_text(path, data.decode(errors="replace"))
    if own is None or state.has_held(path, blob_id(own)):
        return own
    limits.check_document(path, own)
    text = decode(data)
    if text is None or "\0" in text:
        raise FdeError("not-text", f"{path} is not a text file.", "Save it as plain text, in UTF-8.")
    if path in SHARED and has_markers(text.encode()):
        ours, theirs = (_without_engine_text(path, side) for side in sides(text))
        if ours == theirs:  # The conflict lies only in the engine's part, which the journal settles.
            return ours
    return _without_engine_text(path, text)


def engine_part_is_cut(path: str, data: bytes) -> bool:
    """Whether the engine's part of a file starts and never ends, so that it cannot be told from the user's."""
    if path not in SHARED or has_whole_block(data):
        return False
    text = data.decode(errors="replace")
    is_in_frontmatter = path == STATE_FILE and text.startswith("-") and "\n---" not in text
    last_line = text.rpartition("\n")[2]
    stops_in_marker = bool(last_line) and _BLOCK_BEGINS.startswith(last_line)
    return is_in_frontmatter or stops_in_marker or _BLOCK_BEGINS in text


def has_whole_block(data: bytes) -> bool:
    text = data.decode(errors="replace")
    return _BLOCK_BEGINS in text and _BLOCK_BEGINS not in markers.without_block(text)


def _without_engine_text(path: str, text: str) -> bytes | None:
    if path not in SHARED:
        return text.encode()
    own = state_file.parse(text).own if path == STATE_FILE else markers.without_block(text)
    return own.encode() or None
