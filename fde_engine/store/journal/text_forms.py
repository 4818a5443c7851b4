"""The forms in which one text can stand in a file: escaped, wrapped, or in another encoding."""

import base64
import html
import json
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote, quote_plus

from markupsafe import escape

from fde_engine.text import one_line, printable

_LONG_LINE = 20  # A shorter line of a text is too likely to stand elsewhere in its own right.

# One of these may be applied on top of another, as when a command is quoted and then logged as JSON.
_ESCAPES: tuple[Callable[[str], str], ...] = (
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    html.escape,
    lambda text: html.escape(text, quote=False),
    lambda text: str(escape(text)),
    lambda text: text.replace("'", "'\"'\"'"),
)
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    one_line,
    lambda text: "\n".join(map(one_line, text.split("\n"))),
    printable,
    quote,
    quote_plus,
    lambda text: quote(text, safe=""),
    lambda text: repr(text)[1:-1],
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("'", "''"),
    lambda text: text.replace("'", "'\\''"),
    lambda text: text.replace("|", "\\|"),
    lambda text: re.sub(r"([\\`*_\[\]<>|])", r"\\\1", text),
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: html.escape(text, quote=False).replace('"', "&quot;"),
    lambda text: html.escape(text).replace("&#x27;", "&#39;"),
    lambda text: html.escape(text).replace("&#x27;", "&apos;"),
    lambda text: unicodedata.normalize("NFC", text),
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: base64.b64encode(text.encode()).decode().rstrip("="),
)


def forms_of(text: str) -> set[bytes]:
    """The long lines of a text count on their own, since quoting and indenting come between them."""
    pieces = {text, *(line.strip() for line in text.split("\n") if len(line.strip()) >= _LONG_LINE)}
    escaped = pieces | {change(piece) for piece in pieces for change in _ESCAPES}
    escaped |= {change(form) for form in escaped for change in _ESCAPES}
    escaped |= {change(text) for change in _SPELLINGS}
    forms = {form.encode() for form in escaped}
    with suppress(UnicodeEncodeError):
        forms.add(text.encode("cp1252"))
    return forms
