"""Telling a change of formatting, such as a Markdown formatter makes, from a change in what a document says.

Each text is reduced to its reading: its words, with a mark for each thing that is not a word, such as a heading, a
link or a piece of code. Two texts read the same if their readings are equal. Any doubt counts as a change.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from fde_engine.documents.items import Item
from fde_engine.hashing import digest
from fde_engine.text import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# The fields of an item that hold Markdown. Every other field, and above all a command, must stay exactly as it is.
_MARKDOWN_FIELDS = ("source", "quote", "deferred", "workaround", "manual")

# markdown-it takes quadratic time over some paragraphs, so one that is longer than this is compared as it is written.
_LONGEST_PARAGRAPH = 5_000
# markdown-it silently drops whatever is nested deeper than this.
_DEEPEST_NESTING = 20
# A list entry's number is only numbering below this. From here on it may be a year or an amount.
_SMALLEST_FIGURE = 100

_HEADING_ENDINGS = ".,;:!。，；：！ "  # markdownlint takes these off the end of a heading.
_INLINE_MARKUP = re.compile(r"[\\`*_~\[<&]")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|[\w.+-]+|\S', re.S)
_CJK = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_SPACE_IN_CJK = f"(?<={_CJK}) (?={_CJK})"  # Chinese and Japanese are wrapped between any two characters.

Definitions = dict[str, Any]  # What markdown-it calls the environment. It holds a document's link definitions.


def reads_the_same(text: str, other: str) -> bool:
    """Whether two documents, or two titles, differ only in formatting. A text with no line end is taken as a title."""
    if text == other:
        return True
    if "\n" in text or "\n" in other:
        return _document_reading(text) == _document_reading(other)
    return _line_reading(text).rstrip(_HEADING_ENDINGS) == _line_reading(other).rstrip(_HEADING_ENDINGS)


def is_same_item(item: Item, other: Item) -> bool:
    """Whether two versions of an item differ only in formatting, or in where they stand."""
    ours, theirs = item.meaning(), other.meaning()
    differing = {name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name)}
    our_prose, their_prose = item.prose, other.prose
    for name in sorted(differing - {"title", "prose"}):
        if name not in _MARKDOWN_FIELDS or name not in ours or name not in theirs:
            return False
        our_value, their_value = getattr(item, name), getattr(other, name)
        if _line_reading(our_value) != _line_reading(their_value):
            # A formatter makes prose part of the field above it, if no blank line stands between the two.
            our_prose = f"{name}: {our_value}\n{our_prose}"
            their_prose = f"{name}: {their_value}\n{their_prose}"
    is_same_prose = not differing - {"title"} or reads_the_same(f"{our_prose}\n", f"{their_prose}\n")
    return is_same_prose and reads_the_same(item.title, other.title)


@lru_cache(maxsize=16)  # One command asks many times whether an approval holds.
def _document_reading(text: str) -> str:
    definitions: Definitions = {}
    tokens = _block_parser().parse(text, definitions)
    if any(token.level >= _DEEPEST_NESTING - 1 for token in tokens):
        return _mark("unread", text)
    parts = [*_block_parts(tokens, definitions), *_overfull_rows(tokens, text), *_definition_marks(definitions)]
    return _unwrapped(" ".join(parts))


def _line_reading(text: str) -> str:
    return _unwrapped(_inline_reading(text, {}))


def _block_parts(tokens: list["Token"], definitions: Definitions) -> Iterator[str]:
    """Paragraphs get no mark, so blank lines make no difference, and neither does a list's being tight or loose."""
    for index, token in enumerate(tokens):
        match token.type:
            case "inline" if tokens[index - 1].type == "heading_open":
                yield _inline_reading(token.content, definitions).rstrip(_HEADING_ENDINGS)
            case "inline":
                yield _inline_reading(re.sub(r"^\[X\] ", "[x] ", token.content), definitions)
            case "fence" if token.info.strip() == "json":  # Prettier lays out JSON too, and its spacing says nothing.
                yield _mark("json", _JSON_TOKEN.findall(token.content))
            case "fence" | "code_block":
                yield _mark("block of code", token.info.strip(), token.content.rstrip("\n"))
            case "html_block":
                yield _html_mark(token)
            case "ordered_list_open" if token.attrs.get("start", 1) != 1:
                yield _mark("first number", token.attrs["start"])
            case "list_item_open":
                is_figure = bool(token.info) and int(token.info) >= _SMALLEST_FIGURE
                yield _mark("entry", token.level, token.info if is_figure else bool(token.info))
            case "heading_open" | "heading_close" | "blockquote_open" | "blockquote_close" | "hr":
                yield _mark(token.type, token.tag)
            case "tr_open" | "th_open" | "td_open" | "table_close":
                yield _mark(token.type)


def _overfull_rows(tokens: list["Token"], text: str) -> Iterator[str]:
    """markdown-it drops the cells that a table's header has no column for, so such a row is compared as written."""
    lines = re.split(r"\r\n?|\n", text)
    columns = 0
    for token in tokens:
        if token.type == "table_open":
            columns = 0
        elif token.type == "th_open":
            columns += 1
        elif token.type == "tr_open" and token.map and columns:
            row = lines[token.map[0]].strip().lstrip("> ")
            cells = re.split(r"(?<!\\)\|", row.removeprefix("|").removesuffix("|"))
            if len(cells) > columns:
                yield _mark("row", row)


def _definition_marks(definitions: Definitions) -> list[str]:
    """Formatters sort link definitions. Unused ones count too, since footnotes and comments hide in them."""
    found = [{**target, "label": label} for label, target in definitions.get("references", {}).items()]
    found += definitions.get("duplicate_refs", [])
    return sorted(_mark("definition", one["label"], one["href"], one["title"]) for one in found)


def _inline_reading(text: str, definitions: Definitions) -> str:
    if not _INLINE_MARKUP.search(text):
        return text
    if len(text) > _LONGEST_PARAGRAPH:
        return _mark("unread", text)
    (paragraph,) = _inline_parser().parseInline(text, definitions)
    return "".join(_inline_parts(paragraph.children or []))


def _inline_parts(tokens: list["Token"]) -> Iterator[str]:
    for index, token in enumerate(tokens):
        previous = tokens[index - 1] if index else None
        match token.type:
            case "text" if previous and previous.type == "link_open" and previous.markup == "autolink":
                yield str(previous.attrs["href"]).removeprefix("mailto:")
            case "link_open" | "link_close" if token.markup == "autolink":
                pass  # An address reads the same with and without its angle brackets.
            case "text" | "text_special":
                yield token.content
            case "softbreak" | "hardbreak":
                yield " "
            case "code_inline":
                yield _mark("code", token.content.strip())
            case "html_inline":
                yield _html_mark(token)
            case "image":
                yield _mark("image", token.attrs, one_line("".join(_inline_parts(token.children or []))))
            case "em_open" | "strong_open" if previous and _ends_in_an_address(previous.content):
                yield _mark("part of an address", token.markup)
            case _:  # Emphasis, a strike-through, or a link with its target.
                yield _mark(token.type, token.attrs)


def _ends_in_an_address(text: str) -> bool:
    last_word = text.rpartition(" ")[2]
    return "://" in last_word or "www." in last_word


def _html_mark(token: "Token") -> str:
    """A comment, or other HTML. Formatters change only its indentation."""
    return _mark("html", [line.strip() for line in token.content.strip().split("\n")])


def _mark(*what: object) -> str:
    """A mark holds no space, so rewrapping leaves it alone. No word can pass for one: markdown-it replaces NULs."""
    return f"\0{digest(*what)}"


def _unwrapped(reading: str) -> str:
    return re.sub(_SPACE_IN_CJK, "", one_line(reading))


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt(options_update={"maxNesting": _DEEPEST_NESTING}).enable("table").disable(["inline", "text_join"])


@cache
def _inline_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().enable("strikethrough")
