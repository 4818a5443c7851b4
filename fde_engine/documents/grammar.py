"""The one grammar of all documents: a heading that starts with an id, `- Field: value` bullets, then prose.

This module finds the sections of a document. What an item of each kind must hold is in `items`.
"""

import re
from typing import NamedTuple

from fde_engine.documents.outline import Outline, outline_of, with_plain_spaces
from fde_engine.documents.typography import without_invisibles
from fde_engine.text import one_line

BULLET = r"(?:[-*+•–—]|\d+[.)])"
_SEPARATOR = r"[:：.)\-–—]"
BARE_ID = r"(?P<letter>[A-Za-z])-?0*(?P<number>\d{1,6})(?![^\W_]|\.\d)"  # "M1" or "m-01", but not "M1a" or "M1.1".
ID = rf"[*_`\[]*{BARE_ID}[*_`\]]*"
_HEADING = re.compile(rf"{ID}\s*(?P<separator>{_SEPARATOR}*)[*_]*\s*(?P<title>.*)", re.S)
# The emphasis around a key may close before its colon or after it.
_FIELD = re.compile(
    rf"\s*(?P<bullet>{BULLET}\s*)?(?P<open>[*_]*)(?P<key>[^\W\d_][\w -]{{0,30}}?)"
    r"(?:(?P=open)\s*[:：]|\s*[:：](?P=open))(?P<value>.*)"
)
# What follows an opening that is never closed is matched too, and put back, so that it is searched only once.
_COMMENT = r"<!--.*?-->|(<!--.*)"
_HORIZONTAL_RULE = re.compile(r"\s*([-*_])(?:\s*\1){2,}\s*")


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
    code: bool = False  # It is part of a fenced block.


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

    def as_prose(self) -> list[Line]:
        """Its heading and its lines, for where it is only a part of the section above it."""
        return [Line(self.line, f"{self.id} {self.title}".strip()), *self.body]


def sections(path: str, text: str, outline: Outline = ()) -> tuple[list[Section], list[Problem]]:
    """Split a document at its headings. Comments and horizontal rules are dropped, and fenced code is marked.

    The first section has no heading, and holds whatever comes before the first one. A caller who has the text's
    outline may pass it.
    """
    lines = with_plain_spaces(text).split("\n")
    headings: dict[int, Section] = {}  # These three go by the index of a line.
    dropped: set[int] = set()
    fenced: set[int] = set()
    problems = []
    for block in outline or outline_of(text):
        number, indexes = block.start + 1, range(block.start, block.end)
        if block.kind == "heading":
            headings[block.start] = _section(block.text, number, block.level)
            dropped.update(indexes)
        elif block.kind == "fence":
            fenced.update(indexes)
            if not block.is_closed:
                fix = f"Close it with a line of {block.text}."
                problems.append(Problem(path, number, "This code fence is never closed.", fix, "open-fence"))
        else:
            dropped.update(indexes)
            if not block.is_closed:
                fix = "End it with -->."
                problems.append(Problem(path, number, "This comment is never closed.", fix, "open-comment"))

    found = [Section(id="", title="", line=1, level=0, body=[])]
    for index, line in enumerate(lines):
        if index in headings:
            found.append(headings[index])
        elif index in fenced:
            found[-1].body.append(Line(index + 1, line, code=True))
        elif index not in dropped and not _HORIZONTAL_RULE.fullmatch(line):
            found[-1].body.append(Line(index + 1, line))
    return found, problems


def field(line: Line) -> Field | None:
    """The line as `Key: value`, if it has that shape."""
    match = _FIELD.fullmatch(line.text)
    if line.code or not match:
        return None
    key = " ".join(re.split(r"[\s_-]+", match["key"].strip())).capitalize()
    return Field(key, match["value"].strip(), bool(match["bullet"]))


def with_visible_key(line: Line) -> Line:
    """The line without the direction marks and the like that keep it from being read as a field."""
    key, colon, value = line.text.partition(":")
    visible = line._replace(text=without_invisibles(key) + colon + value)
    return visible if field(visible) else line


def without_comments(text: str) -> str:
    """The text, stripped, less the comments that end on the line on which they begin."""
    return re.sub(_COMMENT, r"\1", text).strip()


def without_any_comments(text: str) -> str:
    return re.sub(_COMMENT, r"\1", text, flags=re.S)


def is_placeholder(text: str) -> bool:
    """Scaffolds mark what is still to write as `TODO`, alone or before a colon."""
    return re.match(r"[`*_]*(TODO[`*_]*\s*:|(?i:todo|tbd)[`*_.]*$)", text.strip()) is not None


def _section(heading: str, line: int, level: int) -> Section:
    heading = one_line(without_comments(heading))
    if all_bold := re.fullmatch(r"(\*\*|__)((?:(?!\1).)+)\1", heading):
        heading = all_bold[2]
    if match := _HEADING.fullmatch(heading):
        return Section(match["letter"].upper() + match["number"], match["title"], line, level, [])
    return Section("", heading, line, level, [])
