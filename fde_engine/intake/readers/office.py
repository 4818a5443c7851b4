"""Documents, decks and spreadsheets. Today's formats have readers of their own, and the converter takes the rest."""

import io
import zipfile
import zlib
from typing import TYPE_CHECKING

from fde_engine import limits
from fde_engine.intake.extraction import DAMAGED, SPLIT, Extraction, ReadOptions, encrypted, unreadable
from fde_engine.intake.pictures import Pictures
from fde_engine.intake.readers.converter import embedded_files, joined, section, to_markdown
from fde_engine.intake.readers.large_tables import with_tables_sampled
from fde_engine.intake.readers.pdf import read_pdf
from fde_engine.text import counted

if TYPE_CHECKING:
    from anydoc import Format

# These are listed here so that no other file pays for loading the converter. A test compares them with its own.
OFFICE_EXTENSIONS = {
    *(".doc", ".docm", ".docx", ".epub", ".odt", ".rtf"),
    *(".odp", ".pot", ".pps", ".ppsm", ".ppsx", ".ppt", ".pptm", ".pptx"),
    *(".ods", ".xls", ".xlsb", ".xlsm", ".xlsx"),
}
_ENCRYPTED_FLAG = 1  # Of a part of a zip file.
_DOCUMENT = ("comments, headers, footers and text boxes", "DOCX")
# What the converter may leave out of a format, and the format in which all of that is read.
_AT_RISK = {
    "doc": _DOCUMENT,
    "odt": _DOCUMENT,
    "rtf": _DOCUMENT,
    "ppt": ("the rows and columns of tables, comments, and the marks of slides and of hidden slides", "PPTX"),
    "odp": ("charts, comments, and the marks of slides and of hidden slides", "PPTX"),
    "xlsx": ("formulas, notes, text boxes, pictures and hidden cells", "XLSX"),  # Its name for XLS and XLSB too.
    "ods": ("formulas, notes, text boxes, pictures and hidden cells", "XLSX"),
}


def read_office(name: str, data: bytes, options: ReadOptions) -> Extraction:
    import anydoc

    from fde_engine.intake.readers.slides import read_slides
    from fde_engine.intake.readers.word import read_word
    from fde_engine.intake.readers.workbook import read_workbook

    parts = _checked_parts(name, data) if data.startswith(b"PK") else []
    # The content decides, as .doc files are often RTF or DOCX.
    kind = anydoc.format_from_bytes(data) or anydoc.format_from_path(name)
    if kind == "pdf":
        return read_pdf(name, data, options)
    read = {"docx": read_word, "pptx": read_slides, "xlsx": read_workbook}.get(kind or "")
    if options.body_only:
        return Extraction(to_markdown(name, data, kind))
    if read is None or "_rels/.rels" not in parts or "xl/workbook.bin" in parts:
        return _read_other(name, data, kind, options)
    try:
        return read(name, data, options)
    except (SyntaxError, LookupError, ValueError) as error:  # A part that is not XML, is missing, or holds nonsense.
        raise unreadable(name, DAMAGED) from error


def _read_other(name: str, data: bytes, kind: "Format | None", options: ReadOptions) -> Extraction:
    text, warnings = with_tables_sampled(name, to_markdown(name, data, kind))
    pictures = Pictures(name, options)
    files = embedded_files(name, data, kind)
    marks = [pictures.add_file("picture", file) for media_type, file in files if media_type.startswith("image/")]
    if others := len(files) - len(marks):
        warnings.append(f"{name} holds {counted(others, 'embedded file')} that cannot be read. Save and add them.")
    if kind in _AT_RISK:
        lost, better = _AT_RISK[kind]
        warnings.append(f"In the format of {name}, {lost} may be lost. To keep them, save it as {better} and add that.")
    text = joined(text, section("Pictures", marks, "\n\n"))
    return pictures.added_to(Extraction(text, tuple(warnings)))


def _checked_parts(name: str, data: bytes) -> list[str]:
    """The names of a zip file's parts. The converter skips damaged ones without a word, so look for them first."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = package.infolist()
            limits.check(name, sum(part.file_size for part in parts), limits.UNPACKED_BYTES, "unpacked bytes", SPLIT)
            if any(part.flag_bits & _ENCRYPTED_FLAG for part in parts):
                raise encrypted(name)
            if package.testzip():
                raise unreadable(name, DAMAGED)
            return package.namelist()
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError) as error:
        raise unreadable(name, DAMAGED) from error
