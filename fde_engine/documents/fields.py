"""Separating the fields that stand under an item's heading from its prose."""

import re
import textwrap
from typing import NamedTuple

from fde_engine.documents import grammar, later_fields, near_misses, values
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
        if found and _is_meant_as_field(found, kind, has_prose):
            more = _more_of_field(found, line, body[position:], kind, vocabulary)
            value = _value(found.value, more)
            if not _is_remark(found.key, value, kind):
                position += len(more)
                fields.append(WrittenField(found.key, value, line.number))
                continue
        prose.append(line)
        has_prose = has_prose or bool(line.text.strip())
    return fields, prose


def _is_meant_as_field(found: Field, kind: Kind, follows_prose: bool) -> bool:
    if found.key in kind.fields:
        return found.bulleted or not follows_prose
    return found.bulleted and near_misses.close_key(found.key, kind.fields) is not None


def _is_remark(key: str, value: str, kind: Kind) -> bool:
    """Whether the value shows that a line with a later field's key, or one like it, is prose after all."""
    if key in kind.fields:
        return later_fields.is_prose(kind.fields[key], value)
    return near_misses.close_key(key, later_fields.keys_that_fit(kind, value)) is None


def _more_of_field(found: Field, start: Line, rest: list[Line], kind: Kind, vocabulary: Vocabulary) -> list[Line]:
    """The further lines of a field's value."""
    more = _continuation(rest, start, is_empty=not found.value)
    if found.key in kind.fields and _is_indented_prose(more, found.value, kind.fields[found.key], vocabulary):
        return []
    return more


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
