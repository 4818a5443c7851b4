"""Separating the fields that stand under an item's heading from its prose."""

import re
import textwrap
from typing import NamedTuple

from fde_engine.documents import grammar, near_misses, values
from fde_engine.documents.grammar import BULLET, Field, Line
from fde_engine.documents.items import Kind, Rule, Vocabulary


class WrittenField(NamedTuple):
    key: str
    value: str
    line: int


def split(body: list[Line], kind: Kind, vocabulary: Vocabulary) -> tuple[list[WrittenField], list[Line]]:
    """An item's fields and its prose. A field with a bullet counts wherever it stands, and others only at the top."""
    fields = []
    prose: list[Line] = []
    has_prose = False
    position = 0
    while position < len(body):
        line = body[position]
        position += 1
        found = grammar.field(line)
        if found is None or not _is_meant_as_field(found, kind, has_prose):
            prose.append(line)
            has_prose = has_prose or bool(line.text.strip())
            continue
        more = _continuation(body[position:], line, is_empty=not found.value)
        if found.key in kind.fields and _is_indented_prose(more, found.value, kind.fields[found.key], vocabulary):
            more = []
        position += len(more)
        fields.append(WrittenField(found.key, _value(found.value, more), line.number))
    return fields, prose


def _is_meant_as_field(found: Field, kind: Kind, follows_prose: bool) -> bool:
    if found.key in kind.fields:
        return found.bulleted or not follows_prose
    return found.bulleted and near_misses.close_key(found.key, kind.fields) is not None


def _continuation(rest: list[Line], start: Line, is_empty: bool) -> list[Line]:
    """The lines that carry on a field. Blank lines may stand between an empty field and its value."""
    count = 0
    for index, line in enumerate(rest):
        is_blank = not line.text.strip() and not line.code
        if is_blank and is_empty and count == 0:
            continue
        if is_blank or not _carries_on(line, start, is_empty):
            break
        count = index + 1
    return rest[:count]


def _carries_on(line: Line, start: Line, is_empty: bool) -> bool:
    """An indented line carries on a field. So does a nested list or a fenced block, if the field's line is empty."""
    if line.code:
        return is_empty
    if _indent(line) <= _indent(start):
        return False
    return is_empty or not re.match(rf"\s*{BULLET}\s", line.text)


def _is_indented_prose(more: list[Line], first: str, rule: Rule, vocabulary: Vocabulary) -> bool:
    """Whether the lines under a field are a sentence of their own.

    A formatter indents prose that follows a field with no blank line between, so that it looks like part of the value.
    """
    if not more or not first or first.endswith(","):
        return False
    if rule.form == "command" and not first.startswith("`"):  # Nothing shows where a bare command ends.
        return False
    opening = more[0].text.strip().lstrip("*_")
    if not opening[:1].isalpha() or opening[0].islower() or re.match(grammar.ID, opening):
        return False
    return _is_readable(first, rule, vocabulary) and not _is_readable(_value(first, more), rule, vocabulary)


def _is_readable(value: str, rule: Rule, vocabulary: Vocabulary) -> bool:
    try:
        values.read(rule, value, vocabulary.primitives)
    except ValueError:
        return False
    return True


def _value(first: str, more: list[Line]) -> str:
    if any(line.code for line in more):
        return textwrap.dedent("\n".join(line.text for line in more)).strip()
    # The entries of a nested list are read as if commas stood between them.
    rest = [re.sub(rf"^\s*{BULLET}\s+", ", ", line.text).strip() for line in more]
    return "\n".join([first, *rest]).strip().removeprefix(", ")


def _indent(line: Line) -> int:
    text = line.text.expandtabs(4)
    return len(text) - len(text.lstrip())
