"""The one grammar of all documents: a heading that starts with an id, `- Field: value` bullets, then prose.

This module finds the sections of a document. What an item of each kind must hold is in `items`.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

BULLET = r"(?:[-*+•–—]|\d+[.)])"
_SEPARATOR = r"[:：.)\-–—]"
ID = r"[*_`\[]*(?P<letter>[A-Za-z])-?0*(?P<number>\d{1,6})(?![^\W_]|\.\d)[*_`\]]*"
_HEADING = re.compile(rf"{ID}\s*(?P<separator>{_SEPARATOR}*)[*_]*\s*(?P<title>.*)", re.S)
_FIELD = re.compile(
    rf"\s*(?P<bullet>{BULLET}\s*)?(?P<open>[*_]*)(?P<key>[^\W\d_][\w -]{{0,30}}?)"
    r"(?:(?P=open)\s*[:：]|\s*[:：](?P=open))(?P<value>.*)"
)
_COMMENT = re.compile(r"<!--.*?-->")
_RULE = re.compile(r"\s*([-*_])(?:\s*\1){2,}\s*")


class Problem(NamedTuple):
    path: str
    line: int
    message: str
    fix: str
    # What is wrong and with what, such as "missing-field M1 Accept". Waivers store it, so it must never change.
    key: str = ""


class Line(NamedTuple):
    number: int
    text: str
    code: bool = False


class Field(NamedTuple):
    key: str
    value: str
    bulleted: bool


class Section(NamedTuple):
    """A heading and its lines. `id` is empty unless the heading starts with something like an id."""

    id: str
    title: str
    line: int
    level: int
    body: list[Line]


def sections(path: str, text: str) -> tuple[list[Section], list[Problem]]:
    """Split a document at its headings. Comments are dropped, and fenced code is marked."""
    text = re.sub(r"(?m)^(#+)\u00a0", r"\1 ", text)  # Some keyboards give a no-break space after a #.
    raw = text.split("\n")
    lines = {index: Line(index + 1, line) for index, line in enumerate(raw)}
    headings = {}
    problems = []
    tokens = _parser().parse(text)
    for position, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and token.level == 0:
            headings[start] = _section(tokens[position + 1].content, start + 1, int(token.tag[1]))
        elif token.type == "fence":
            lines.update({index: Line(index + 1, raw[index], True) for index in range(start, end)})
            if end - start == 1 or token.markup not in raw[end - 1]:
                fix = f"Close it with a line of {token.markup}."
                problems.append(Problem(path, start + 1, "This code fence is never closed.", fix, "open-fence"))
            continue
        elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            if "-->" not in token.content:
                problems.append(
                    Problem(path, start + 1, "This comment is never closed.", "End it with -->.", "open-comment")
                )
        else:
            continue
        for index in range(start, end):
            lines.pop(index, None)

    found = [Section("", "", 1, 0, [])]
    for index in range(len(raw)):
        if index in headings:
            found.append(headings[index])
        elif index in lines and (lines[index].code or not _RULE.fullmatch(raw[index])):
            found[-1].body.append(lines[index])
    return found, problems


def field(line: Line) -> Field | None:
    """The line as `Key: value`, if it has that shape."""
    match = None if line.code else _FIELD.fullmatch(line.text)
    if not match:
        return None
    key = " ".join(re.split(r"[\s_-]+", match["key"].strip())).capitalize()
    return Field(key, match["value"].strip(), bool(match["bullet"]))


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text).strip()


def is_placeholder(text: str) -> bool:
    """Scaffolds mark what is still to write as `TODO`, alone or before a colon."""
    return re.match(r"[`*_]*(TODO[`*_]*\s*:|(?i:todo|tbd)[`*_.]*$)", text.strip()) is not None


def _section(heading: str, line: int, level: int) -> Section:
    heading = " ".join(without_comments(heading).split())
    if wrapped := re.fullmatch(r"(\*\*|__)((?:(?!\1).)+)\1", heading):
        heading = wrapped[2]
    if match := _HEADING.fullmatch(heading):
        return Section(match["letter"].upper() + match["number"], match["title"], line, level, [])
    return Section("", heading, line, level, [])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().disable(["inline", "text_join", "reference"])
