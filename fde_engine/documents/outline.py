"""Where a document's headings, fenced code and comments are, as Markdown has it."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


class Block(NamedTuple):
    kind: str  # "heading", "fence" or "comment".
    start: int  # The index of its first line.
    end: int  # The index of the line after its last.
    text: str = ""  # A heading's words, or the marks of a fence.
    level: int = 0
    is_closed: bool = True


Outline = tuple[Block, ...]


def with_plain_spaces(text: str) -> str:
    """Some keyboards give a no-break space after a #."""
    return re.sub(r"(?m)^(#+)\u00a0", r"\1 ", text)


def outline_of(text: str) -> Outline:
    if not text:
        return ()
    lines = text.split("\n")
    tokens = _parser().parse(with_plain_spaces(text))
    blocks = []
    for position, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and token.level == 0:
            blocks.append(Block("heading", start, end, tokens[position + 1].content, level=int(token.tag[1])))
        elif token.type == "fence":
            is_closed = end - start > 1 and token.markup in lines[end - 1]
            blocks.append(Block("fence", start, end, token.markup, is_closed=is_closed))
        elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            blocks.append(Block("comment", start, end, is_closed="-->" in token.content))
    return tuple(blocks)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().disable(["inline", "text_join", "reference"])
