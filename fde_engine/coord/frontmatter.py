"""The protocol's frontmatter. It looks like YAML, but has no escapes, numbers or trailing comments."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from fde_engine.text import printable, with_plain_line_ends

_WORDS = {"": None, "null": None, "~": None, "true": True, "false": False}
_DOCUMENT = re.compile(r"\s*---[ \t]*\n(.*?)^[ \t]*---[ \t]*$\n?(.*)", re.S | re.M)
# A key, the rest of its line, and the indented, blank or comment lines below it.
_ENTRY = re.compile(r"^([^\s#:][^:\n]*):(.*)((?:\n(?:[ \t#].*)?$)*)", re.M)
_NEEDS_QUOTES = re.compile(r"""^[\[{!&*#?|>%@`"']|: """)


class Document(NamedTuple):
    fields: dict[str, Any]
    body: str

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return value if isinstance(value, str) else ""


def parse(data: bytes | None, kind: str = "") -> Document | None:
    """None unless there is frontmatter, with `kind` as its type if one is given."""
    match = _DOCUMENT.match(with_plain_line_ends((data or b"").decode(errors="replace")))
    if not match:
        return None
    entries = _ENTRY.findall(match[1])
    fields = {key.strip(): _value(rest.strip(), below.split("\n")[1:]) for key, rest, below in entries}
    if kind and fields.get("type") != kind:
        return None
    return Document(fields, match[2])


def render(fields: Mapping[str, object], body: str) -> bytes:
    lines = [line for key, value in fields.items() if value is not None for line in _lines(key, value)]
    return "\n".join(["---", *lines, "---", printable(body).rstrip("\n") + "\n"]).encode(errors="replace")


def join_lines(text: str) -> str:
    return " ".join(text.splitlines())


def _value(rest: str, below: list[str]) -> object:
    """A key's value: a block of text, a scalar on its own line, or a list or mapping on the lines below."""
    if rest in ("|", "|-", "|+"):
        return "\n".join(line.removeprefix("  ") for line in below if not line.startswith("#")).rstrip("\n")
    lines = [line for line in map(str.strip, below) if line and not line.startswith("#")]
    if rest or not lines:
        return _scalar(rest)
    if lines[0].startswith("- "):
        return [_unquoted(line[2:]) for line in lines if line.startswith("- ")]
    entries = [line.partition(":") for line in lines]
    return {key.strip(): _scalar(value.strip()) for key, _, value in entries}


def _scalar(text: str) -> object:
    if text.startswith("[") and text.endswith("]"):
        return [_unquoted(item) for item in text[1:-1].split(",") if item.strip()]
    return _WORDS.get(text.lower(), _unquoted(text))


def _unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    return text[1:-1] if is_quoted else text


def _lines(key: str, value: object) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}:", *(f"  {name}: {_written(item)}" for name, item in value.items())]
    if isinstance(value, list) and value:
        return [f"{key}:", *(f"  - {_written(item)}" for item in value)]
    if isinstance(value, str) and len(lines := value.splitlines()) > 1:
        # A line of three hyphens would end the frontmatter, however far it is indented.
        return [f"{key}: |", *("  ----" if line.strip() == "---" else f"  {line}" for line in lines)]
    return [f"{key}: {_written(value)}"]


def _written(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if not isinstance(value, str):
        return "null" if value is None else str(value).lower()
    text = join_lines(value)
    is_plain = text.lower() not in _WORDS and text == text.strip() and not _NEEDS_QUOTES.search(text)
    return text if is_plain else f'"{text}"'
