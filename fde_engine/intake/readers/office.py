"""Documents, decks and spreadsheets, through the converter."""

import io
import re
import zipfile
import zlib

from fde_engine import limits
from fde_engine.errors import FdeError
from fde_engine.intake.extraction import DAMAGED, SPLIT, Extraction, ReadOptions, encrypted, unreadable
from fde_engine.intake.readers.pdf import read_pdf

# These are listed here so that no other file pays for loading the converter. A test compares them with its own.
OFFICE_EXTENSIONS = {
    *(".doc", ".docm", ".docx", ".epub", ".odt", ".rtf"),
    *(".odp", ".pot", ".pps", ".ppsm", ".ppsx", ".ppt", ".pptm", ".pptx"),
    *(".ods", ".xls", ".xlsb", ".xlsm", ".xlsx"),
}
_ENCRYPTED_FLAG = 1  # Of a part of a zip file.
_HIDDEN_CELLS = re.compile(rb'<(?:sheet|row|col) [^<>]*(?:state="(?:hidden|veryHidden)"|hidden="(?:1|true)")')


def read_office(name: str, data: bytes, options: ReadOptions) -> Extraction:
    import anydoc

    warnings = _check_package(name, data) if data.startswith(b"PK") else ()
    # The content decides, as .doc files are often RTF or DOCX.
    kind = anydoc.format_from_bytes(data) or anydoc.format_from_path(name)
    if kind == "pdf":
        return read_pdf(name, data, options)
    try:
        return Extraction(anydoc.to_markdown_bytes(data, kind, ocr="reject"), warnings)
    except anydoc.EncryptedError as error:
        raise encrypted(name) from error
    except anydoc.ResourceLimitError as error:
        raise FdeError("too-large", f"{name} is over the converter's limit {error.limit}.", SPLIT) from error
    except anydoc.ConvertError as error:
        raise unreadable(name, DAMAGED) from error


def _check_package(name: str, data: bytes) -> tuple[str, ...]:
    """The converter skips damaged parts and hidden cells without a word, so look for them first."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = package.infolist()
            limits.check(name, sum(part.file_size for part in parts), limits.UNPACKED_BYTES, "unpacked bytes", SPLIT)
            if any(part.flag_bits & _ENCRYPTED_FLAG for part in parts):
                raise encrypted(name)
            if package.testzip():
                raise unreadable(name, DAMAGED)
            sheets = (part for part in parts if part.filename.startswith("xl/work"))
            hidden = any(_HIDDEN_CELLS.search(package.read(part)) for part in sheets)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError) as error:
        raise unreadable(name, DAMAGED) from error
    if hidden:
        return (f"{name} has hidden sheets, rows or columns that were left out; unhide any that matter.",)
    return ()
