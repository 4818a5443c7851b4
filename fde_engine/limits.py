"""The stated limits on what comes in. docs/limits.md lists them. A later release may raise one, but not lower it."""

from fde_engine.errors import FdeError
from fde_engine.remedies import Remedy

FILE_BYTES = 100_000_000
PICTURE_PIXELS = 64_000_000
PICTURES = 200  # Of one source.
PICTURES_BYTES = 50_000_000
OCR_SECONDS = 120  # For one picture.
TABLE_ROWS = 2_000  # A longer table is given as a sample.
FORMULAS = 1_000  # Different ones, on one sheet.
PART_BYTES = 100_000_000  # Of one XML part of an Office file that is read whole.
TEXT_BYTES = 20_000_000
PDF_PAGES = 2_000
UNPACKED_BYTES = 500_000_000
HTML_TAGS = 200_000
MEMBERS = 1_000  # Of one folder, .zip or mail, with those of all that is nested in it.
MEMBERS_BYTES = 200_000_000
NESTING = 5
ZIP_ENTRIES = 100_000  # Folders and junk count here too.
ZIP_RATIO = 200  # Of the unpacked size to the packed.
DOCUMENT_BYTES = 2_000_000
DOCUMENT_LINES = 50_000
ITEMS = 2_000
OUTPUT_BYTES = 32_000  # Of each end of a command's output.
TRANSCRIPT_CHARACTERS = 400_000
LIVE_TRANSCRIPT_BYTES = 50_000_000
QUESTION_CHARACTERS = 4_000
NOTE_CHARACTERS = 4_000  # Of one note from `steer`.
COMMIT_MESSAGE_CHARACTERS = 20_000
WORKER_FILE_BYTES = 20_000_000  # What is read of a question, a commit message or a document that a worker wrote.
REDACTED_BYTES = 20_000  # Of one text that is given to `redact`.
BUNDLE_BYTES = 50_000_000
ARTIFACT_BYTES = 5_000_000  # Of one file that is kept as evidence.
ARTIFACTS_BYTES = 20_000_000  # Of all those of one result.
ARTIFACT_FILES = 50
REPORT_PICTURES_BYTES = 20_000_000  # Pictures past this are only listed.
POST_BYTES = 50_000_000  # Of one post to a client's page, with its files.
POST_FILES = 20
POST_FIELDS = 500
POST_TEXT_BYTES = 200_000  # Of all that was typed in one post.
POSTS_A_MINUTE = 60  # Through one link.
READY_SECONDS = 60  # For a service to answer.


def check(what: object, amount: int, limit: int, unit: str, remedy: Remedy | str) -> None:
    if amount > limit:
        raise FdeError("too-large", f"{what} is over the limit of {limit:,} {unit}.", remedy)


def fits_a_document(data: bytes) -> bool:
    return len(data) <= DOCUMENT_BYTES and _lines(data) <= DOCUMENT_LINES


def check_document(what: object, data: bytes) -> None:
    hint = "Move the bulk to a file of its own, and refer to that."
    check(what, len(data), DOCUMENT_BYTES, "bytes", hint)
    check(what, _lines(data), DOCUMENT_LINES, "lines", hint)


def _lines(data: bytes) -> int:
    return max(data.count(b"\n"), data.count(b"\r"))
