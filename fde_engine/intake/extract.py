"""A source file's bytes to Markdown, with warnings about what could not be read."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePath

from fde_engine import limits
from fde_engine.errors import FdeError
from fde_engine.text import decode

# These are listed here so that no other file pays for loading the converter. A test compares them with its own.
OFFICE_EXTENSIONS = {
    *(".doc", ".docm", ".docx", ".epub", ".odt", ".rtf"),
    *(".odp", ".pot", ".pps", ".ppsm", ".ppsx", ".ppt", ".pptm", ".pptx"),
    *(".ods", ".xls", ".xlsb", ".xlsm", ".xlsx"),
}
_ENCRYPTED_FLAG = 1  # Of a part of a zip file.
_HIDDEN_CELLS = re.compile(rb'<(?:sheet|row|col) [^<>]*(?:state="(?:hidden|veryHidden)"|hidden="(?:1|true)")')
_DAMAGED = "it is damaged, cut short or not the format that its name says"
_SPLIT = "Split it and add the parts that matter."


@dataclass(frozen=True)
class Extraction:
    text: str | None
    """Markdown, or None when the file holds no text. Never empty."""
    warnings: tuple[str, ...] = ()


def extract(name: str, data: bytes) -> Extraction:
    extension = PurePath(name).suffix.lower()
    if extension == ".pdf":
        text, warnings = _pdf(name, data)
    elif extension in OFFICE_EXTENSIONS:
        text, warnings = _office(name, data)
    else:
        text, warnings = _plain(name, data, extension), ()
    limits.check(f"The text of {name}", len(text.encode()), limits.TEXT_BYTES, "bytes", _SPLIT)
    if not text.strip():
        cause = "it is empty, pictures only, or has binary data such as NUL bytes"
        no_text = f"{name} holds no text that can be read ({cause}), so add a text version in UTF-8."
        return Extraction(None, (no_text, *warnings))
    return Extraction(text, warnings)


def _plain(name: str, data: bytes, extension: str) -> str:
    text = decode(data) or ""
    # Uncompressed archives and databases can be valid UTF-8, but Markdown holds no NUL.
    if "\0" in text or not text.strip():
        return ""
    if extension in {".html", ".htm", ".xhtml"}:
        return _html(name, text)
    if extension in {".csv", ".tsv"}:
        # The rows are kept as written, because a guessed separator would split "1,5;2,5" into the wrong numbers.
        fence = max(["``", *re.findall("`+", text)], key=len) + "`"
        rows = text.rstrip("\n")
        return f"{fence}{extension[1:]}\n{rows}\n{fence}\n"
    return text


def _html(name: str, html: str) -> str:
    from markdownify import ATX, markdownify

    limits.check(name, len(re.findall("<[A-Za-z]", html)), limits.HTML_TAGS, "tags", _SPLIT)
    try:
        text = markdownify(html, heading_style=ATX, bullets="-", table_infer_header=True)
    except RecursionError as error:
        raise _unreadable(name, "its tags are nested too deeply", "Print it to PDF and add that.") from error
    # An embedded picture is a long data: URL, so only its description is kept.
    return re.sub(r"!\[([^\[\]]*)\]\(data:[^)]*\)", r"\1", text).strip() + "\n"


def _pdf(name: str, data: bytes) -> tuple[str, tuple[str, ...]]:
    import pypdfium2

    pages = []
    try:
        with pypdfium2.PdfDocument(data) as document:
            limits.check(name, len(document), limits.PDF_PAGES, "pages", _SPLIT)
            for page in document:
                text = page.get_textpage().get_text_range()
                # PDFium writes U+FFFE for a hyphen that ends a line.
                pages.append(text.replace("\r\n", "\n").replace("\ufffe", "-\n").replace("\0", "").strip())
                page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in {pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY}:
            raise _encrypted(name) from error
        raise _unreadable(name, _DAMAGED) from error
    if not any(pages):
        return "", ()
    numbered = list(enumerate(pages, 1))
    marked = "\n".join(f"## Page {number}\n\n{text}".rstrip() + "\n" for number, text in numbered)
    blank = [str(number) for number, text in numbered if not text]
    if not blank:
        return marked, ()
    where = f"page {blank[0]}" if len(blank) == 1 else f"pages {', '.join(blank)}"
    return marked, (f"{name} has no text on {where}, so add a text version of any picture that matters.",)


def _office(name: str, data: bytes) -> tuple[str, tuple[str, ...]]:
    import anydoc

    warnings = _check_package(name, data) if data.startswith(b"PK") else ()
    # The content decides, as .doc files are often RTF or DOCX.
    kind = anydoc.format_from_bytes(data) or anydoc.format_from_path(name)
    if kind == "pdf":
        return _pdf(name, data)
    try:
        return anydoc.to_markdown_bytes(data, kind, ocr="reject"), warnings
    except anydoc.EncryptedError as error:
        raise _encrypted(name) from error
    except anydoc.ResourceLimitError as error:
        raise FdeError("too-large", f"{name} is over the converter's limit {error.limit}.", _SPLIT) from error
    except anydoc.ConvertError as error:
        raise _unreadable(name, _DAMAGED) from error


def _check_package(name: str, data: bytes) -> tuple[str, ...]:
    """The converter skips damaged parts and hidden cells without a word, so look for them first."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = package.infolist()
            limits.check(name, sum(part.file_size for part in parts), limits.UNPACKED_BYTES, "unpacked bytes", _SPLIT)
            if any(part.flag_bits & _ENCRYPTED_FLAG for part in parts):
                raise _encrypted(name)
            if package.testzip():
                raise _unreadable(name, _DAMAGED)
            sheets = (part for part in parts if part.filename.startswith("xl/work"))
            hidden = any(_HIDDEN_CELLS.search(package.read(part)) for part in sheets)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError) as error:
        raise _unreadable(name, _DAMAGED) from error
    if hidden:
        return (f"{name} has hidden sheets, rows or columns that were left out; unhide any that matter.",)
    return ()


def _unreadable(name: str, cause: str, hint: str = "Export it again and add the new copy.") -> FdeError:
    return FdeError("unreadable-source", f"Cannot read {name}: {cause}.", hint)


def _encrypted(name: str) -> FdeError:
    return _unreadable(name, "it is encrypted", "Save a copy without a password and add that.")


def read_file(path: Path) -> bytes:
    try:
        hint = "Split it, or export it without its pictures and videos."
        limits.check(path, path.stat().st_size, limits.FILE_BYTES, "bytes", hint)
        return path.read_bytes()
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}."
        raise FdeError("unreadable-source", message, "Name a file that exists.") from None
