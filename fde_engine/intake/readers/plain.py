"""Text files, and whatever no other reader takes."""

import re
from dataclasses import replace
from pathlib import PurePath

from fde_engine import limits
from fde_engine.intake.extraction import Extraction, ReadOptions, unreadable
from fde_engine.intake.pictures import Pictures
from fde_engine.intake.readers.html import html_to_markdown
from fde_engine.intake.readers.large_tables import SAMPLE_ROWS, sampled_warning, shape_of
from fde_engine.text import decode_and_tell, well_formed, with_plain_line_ends

_NAME_IT = "add it again with --encoding, such as shift_jis, gbk, cp1251 or cp1254"


def read_plain(name: str, data: bytes, options: ReadOptions) -> Extraction:
    text, warnings = decoded(name, data, options)
    extension = PurePath(name).suffix.lower()
    if not text.strip():
        return Extraction(None, warnings)
    if extension in {".html", ".htm", ".xhtml"}:
        pictures = Pictures(name, options)
        return pictures.added_to(Extraction(html_to_markdown(name, text, pictures), warnings))
    if extension in {".csv", ".tsv"}:
        table = _table(name, text, extension[1:])
        return replace(table, warnings=(*warnings, *table.warnings))
    return Extraction(text, warnings)


def decoded(name: str, data: bytes, options: ReadOptions) -> tuple[str, tuple[str, ...]]:
    """The text, which is empty for binary data, and a warning if its encoding had to be assumed."""
    found = decode_and_tell(data)
    is_binary = b"\0" in data
    # A file that is plainly Unicode stays so, since one command may add files of both kinds.
    if options.encoding and not (found and found.is_unicode and not data.isascii()):
        return _in_named_encoding(name, data, options.encoding), ()
    if found is None and not is_binary:
        assumed = f"{name} holds no text in Unicode or in Windows-1252, which was assumed."
        return "", (f"{assumed} If it is a text file, {_NAME_IT}.",)
    # Uncompressed archives and databases can be valid UTF-8, but Markdown holds no NUL.
    if found is None or "\0" in found.text:
        return "", ()
    if found.is_unicode:
        return found.text, ()
    return found.text, (f"{name} is not Unicode, so Windows-1252 was assumed. If its letters look wrong, {_NAME_IT}.",)


def _in_named_encoding(name: str, data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding)
    except UnicodeError:
        if b"\0" in data:
            return ""
        raise unreadable(name, f"it is not text in {encoding}", "Name another with --encoding.") from None
    return "" if "\0" in text else with_plain_line_ends(well_formed(text))


def _table(name: str, text: str, language: str) -> Extraction:
    """The rows are kept as written, because a guessed separator would split "1,5;2,5" into the wrong numbers."""
    rows = text.rstrip("\n")
    lines = rows.count("\n") + 1
    if lines <= limits.TABLE_ROWS:
        return Extraction(_fenced(rows, language))
    sample = rows.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    shape = shape_of(lines)
    shown = _fenced("\n".join(sample), language) + f"\n[A sample. The original has {shape}.]\n"
    return Extraction(shown, (sampled_warning(name, "a table", shape),))


def _fenced(rows: str, language: str) -> str:
    fence = max(["``", *re.findall("`+", rows)], key=len) + "`"
    return f"{fence}{language}\n{rows}\n{fence}\n"
