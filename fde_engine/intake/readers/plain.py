"""Text files, and whatever no other reader takes."""

import re
from pathlib import PurePath

from fde_engine.intake.extraction import Extraction, ReadOptions
from fde_engine.intake.readers.html import html_to_markdown
from fde_engine.text import decode


def read_plain(name: str, data: bytes, options: ReadOptions) -> Extraction:
    text, warnings = decoded(name, data, options)
    return Extraction(_as_markdown(name, text), warnings)


def decoded(name: str, data: bytes, options: ReadOptions) -> tuple[str, tuple[str, ...]]:
    """The text, which is empty for binary data, and a warning if its encoding had to be assumed."""
    text = decode(data) or ""
    # Uncompressed archives and databases can be valid UTF-8, but Markdown holds no NUL.
    return ("" if "\0" in text else text), ()


def _as_markdown(name: str, text: str) -> str:
    extension = PurePath(name).suffix.lower()
    if not text.strip():
        return ""
    if extension in {".html", ".htm", ".xhtml"}:
        return html_to_markdown(name, text)
    if extension in {".csv", ".tsv"}:
        # The rows are kept as written, because a guessed separator would split "1,5;2,5" into the wrong numbers.
        fence = max(["``", *re.findall("`+", text)], key=len) + "`"
        rows = text.rstrip("\n")
        return f"{fence}{extension[1:]}\n{rows}\n{fence}\n"
    return text
