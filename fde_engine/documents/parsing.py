"""From a document's text to typed items, with a file, a line and a fix for each problem."""

import re
import textwrap
from functools import lru_cache
from typing import Any, NamedTuple

from fde_engine import limits
from fde_engine.documents import grammar, near_misses, values
from fde_engine.documents.catalog import Document
from fde_engine.documents.grammar import BULLET, Line, Problem, Section
from fde_engine.documents.items import KINDS, Item, Kind, Vocabulary, attribute
from fde_engine.errors import FdeError, did_you_mean


class Parsed(NamedTuple):
    items: list[Item]
    problems: list[Problem]
    prose: dict[str, str]  # The text under each heading that is not an item.


@lru_cache(maxsize=16)
def parse(document: Document, text: str, vocabulary: Vocabulary) -> Parsed:
    path = document.path
    try:
        limits.check_document(path, text.encode())  # An edit from outside the engine met no refusal.
        sections, problems = grammar.sections(path, text)
        count = sum(bool(section.id) for section in sections)
        limits.check(path, count, limits.ITEMS, "items", "Join small items, or split the engagement.")
    except FdeError as error:
        return Parsed([], [Problem(path, 1, error.message, error.remedy.advice, "too-large")], {})
    items: dict[str, Item] = {}
    prose: dict[str, str] = {}
    for index, section in enumerate(sections):
        own = bool(section.id) and section.id[0] in document.letters
        below = _prose_below(sections, index, document)
        if not own:
            prose[section.title] = _join(section.body + below)
        elif section.id in items:
            message = f"{section.id} is already used on line {items[section.id].line}."
            problems.append(
                Problem(path, section.line, message, "Give this item an id of its own.", f"repeated-id {section.id}")
            )
        else:
            items[section.id] = _item(path, section, below, vocabulary, problems)
    problems += near_misses.stray_items(document, sections, items)
    return Parsed(list(items.values()), sorted(problems), prose)


def _prose_below(sections: list[Section], index: int, document: Document) -> list[Line]:
    """The deeper headings that follow a section, up to the next item, are part of its prose."""
    lines = []
    for position in range(index + 1, len(sections)):
        section = sections[position]
        if section.level <= sections[index].level or (section.id and section.id[0] in document.letters):
            break
        # A heading with nothing under it only introduces the items that follow.
        if _join(section.body):
            lines += [Line(section.line, f"{section.id} {section.title}".strip()), *section.body]
    return lines


def _item(path: str, section: Section, below: list[Line], vocabulary: Vocabulary, problems: list[Problem]) -> Item:
    id, kind = section.id, KINDS[section.id[0]]

    def report(code: str, field: str, line: int, message: str, fix: str) -> None:
        problems.append(Problem(path, line, message, fix, f"{code} {id} {field}".strip()))

    if not section.title or grammar.is_placeholder(section.title):
        fix = f"Say what the {kind.noun} is after '{id}:', or delete the item."
        report("untitled", "", section.line, f"{id} has no title yet.", fix)

    written, prose = _split(section.body, kind)
    fields: dict[str, Any] = {}
    for key, line, value in written:
        if key not in kind.fields:
            close = near_misses.close_key(key, kind.fields)
            report(
                "unknown-field", key, line, f"{id} has an unknown field, '{key}'.", f"Did you mean '- {close}: ...'?"
            )
            fields.setdefault(close or key, None)
            continue
        rule = kind.fields[key]
        fix = f"Write it like '- {key}: {rule.example}'."
        if fields.get(key) is not None:
            report("repeated-field", key, line, f"{id} has {key} twice.", "Keep one of them.")
        elif grammar.is_placeholder(value):
            report("unwritten-field", key, line, f"{key} of {id} is still TODO.", fix)
        else:
            try:
                fields[key] = values.read(rule, value, vocabulary.primitives)
            except ValueError as cause:
                guess = did_you_mean(value, vocabulary.primitives if rule.form == "primitive" else rule.allowed)
                report("bad-value", key, line, f"{key} of {id}: {cause}.", guess.strip() or fix)
        fields.setdefault(key, None)  # None marks a field that has been reported already.
    for stray, key in near_misses.stray_fields(prose, kind, [key for key in kind.fields if key not in fields]):
        fix = f"Write it like '- {key}: {kind.fields[key].example}', or reword the line if it is prose."
        report(
            "stray-field",
            key,
            stray.number,
            f"This line of {id} reads like its {key} field, but is not written as one.",
            fix,
        )
        fields[key] = None

    def absent(key: str) -> bool:
        return fields.get(key, "") in ("", ())

    for key, rule in kind.fields.items():
        if (rule.required or key in vocabulary.required_fields) and absent(key):
            report(
                "missing-field", key, section.line, f"{id} has no {key}.", f"Add a line like '- {key}: {rule.example}'."
            )
    if id[0] == "V" and absent("Run") == absent("Manual"):
        fix = "Give it either '- Run: `a command`' or '- Manual: what a person does'."
        report("run-or-manual", "", section.line, f"{id} needs exactly one of Run and Manual.", fix)
    given = {attribute(key): value for key, value in fields.items() if value}
    return Item(id, section.title, path, section.line, _join(prose + below), **given)


def _split(body: list[Line], kind: Kind) -> tuple[list[tuple[str, int, str]], list[Line]]:
    """Separate fields, as (key, line, value), from prose. A bulleted field counts wherever it stands."""
    fields = []
    prose: list[Line] = []
    position = 0
    while position < len(body):
        line = body[position]
        position += 1
        found = grammar.field(line)
        leading = not any(earlier.text.strip() for earlier in prose)
        if found and (
            (found.key in kind.fields and (found.bulleted or leading))
            or (found.bulleted and kind.fields and near_misses.close_key(found.key, kind.fields))
        ):
            more = _continuation(body[position:], line, empty=not found.value)
            position += len(more)
            fields.append((found.key, line.number, _value(found.value, more)))
        else:
            prose.append(line)
    return fields, prose


def _continuation(rest: list[Line], start: Line, empty: bool) -> list[Line]:
    """The lines that carry on a field: indented ones, or a nested list or fenced block if it is empty."""
    count = 0
    for index, line in enumerate(rest):
        if not line.text.strip() and not line.code:
            if count or not empty:
                break
        elif (line.code and empty) or (
            not line.code and _indent(line) > _indent(start) and (empty or not re.match(rf"\s*{BULLET}\s", line.text))
        ):
            count = index + 1
        else:
            break
    return rest[:count]


def _value(first: str, more: list[Line]) -> str:
    if any(line.code for line in more):
        return textwrap.dedent("\n".join(line.text for line in more)).strip()
    rest = (re.sub(rf"^\s*{BULLET}\s+", ", ", line.text).strip() for line in more)
    return "\n".join([first, *rest]).strip().removeprefix(", ")


def _indent(line: Line) -> int:
    return len(line.text.expandtabs(4)) - len(line.text.expandtabs(4).lstrip())


def _join(lines: list[Line]) -> str:
    return "\n".join(line.text.rstrip() for line in lines).strip()
