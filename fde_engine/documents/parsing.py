"""From a document's text to typed items, with a file, a line and a fix for each problem."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from fde_engine import limits
from fde_engine.documents import fields, grammar, headings, later_fields, near_misses, values
from fde_engine.documents.catalog import AUTHORED, Document
from fde_engine.documents.fields import WrittenField
from fde_engine.documents.grammar import Line, Problem, Section
from fde_engine.documents.items import KINDS, Item, Vocabulary, attribute, kind_of
from fde_engine.documents.outline import Outline
from fde_engine.errors import FdeError, did_you_mean


class Parsed(NamedTuple):
    items: list[Item]
    problems: list[Problem]
    prose: dict[str, str]  # The text under each heading that is not an item.


@lru_cache(maxsize=16)
def parse(document: Document, text: str, vocabulary: Vocabulary, outline: Outline = ()) -> Parsed:
    path = document.path
    try:
        # The limits are checked here too, because nothing refuses an edit that is made directly in the store.
        limits.check_document(path, text.encode())
        sections, problems = headings.sections_of(document, text, outline)
        count = len([section for section in sections if section.id])
        limits.check(path, count, limits.ITEMS, "items", "Join small items, or split the engagement.")
    except FdeError as error:
        return Parsed([], [Problem(path, 1, error.message, error.remedy.advice, "too-large")], {})

    items: dict[str, Item] = {}
    prose: dict[str, str] = {}
    for index, section in enumerate(sections):
        below = _prose_below(sections, index, document)
        if not _is_item(section, document):
            prose[section.title] = _join(section.body + below)
        elif section.id in items:
            message = f"{section.id} is already used on line {items[section.id].line}."
            fix = "Give this item an id of its own."
            problems.append(Problem(path, section.line, message, fix, f"repeated-id {section.id}"))
        else:
            reader = _ItemReader(path, section, vocabulary)
            items[section.id] = reader.read(below)
            problems += reader.problems
    problems += _stray_items(document, sections, items)
    return Parsed(list(items.values()), sorted(problems), prose)


def uses_later_fields(text: str, vocabulary: Vocabulary) -> bool:
    """Whether format 1 would read this plan differently."""
    plan = AUTHORED["plan"]
    now, then = (parse(plan, text, vocabulary._replace(later_fields=later)) for later in (True, False))
    return now != then or any(item.kind == "suite" for item in now.items)


def _is_item(section: Section, document: Document) -> bool:
    return bool(section.id) and section.id[0] in document.letters


def _prose_below(sections: list[Section], index: int, document: Document) -> list[Line]:
    """The deeper headings that follow a section, up to the next item, are part of its prose."""
    lines = []
    for position in range(index + 1, len(sections)):
        section = sections[position]
        if section.level <= sections[index].level or _is_item(section, document):
            break
        # A heading with nothing under it only introduces the items that follow.
        if _join(section.body):
            lines += section.as_prose()
    return lines


def _stray_items(document: Document, sections: list[Section], ids: Collection[str]) -> Iterator[Problem]:
    """The headings and lines that read like an item, and are not one."""
    for section in sections:
        is_item = section.id in ids
        if not is_item and (problem := headings.problem_with(document, section, ids)):
            yield problem
        for line in section.body:
            id = near_misses.stray_id(line, document.letters, inside_item=is_item)
            if id and id not in ids:
                message = f"{id} reads like {KINDS[id[0]].one}, but it is not a heading."
                fix = f"Write it as '### {id}: its title', or reword the line if it is prose."
                yield Problem(document.path, line.number, message, fix, f"stray-item {id}")


class _ItemReader:
    """Reads one section as an item, and collects what is wrong with it."""

    def __init__(self, path: str, section: Section, vocabulary: Vocabulary) -> None:
        self.path = path
        self.section = section
        self.id = section.id
        self.kind = kind_of(section.id[0], vocabulary)
        self.vocabulary = vocabulary
        self.problems: list[Problem] = []
        self.values: dict[str, Any] = {}  # By key. None marks a field that has been reported, so that it is not again.

    def read(self, prose_below: list[Line]) -> Item:
        self._check_title()
        written, prose = self._split()
        for field in written:
            self._read_field(field)
        self._check_prose(prose)
        self._check_required_fields()
        given = {attribute(key): value for key, value in self.values.items() if value}
        return Item(self.id, self.section.title, self.path, self.section.line, _join(prose + prose_below), **given)

    def _check_title(self) -> None:
        if not self.section.title or grammar.is_placeholder(self.section.title):
            fix = f"Say what the {self.kind.noun} is after '{self.id}:', or delete the item."
            self._report("untitled", "", self.section.line, f"{self.id} has no title yet.", fix)

    def _split(self) -> tuple[list[WrittenField], list[Line]]:
        """A direction mark can hide a field's key. It is looked behind only if a required field is missing, because
        an item that is whole must keep the prose that its results have hashed."""
        written, prose = fields.split(self.section.body, self.kind, self.vocabulary)
        keys = {field.key for field in written}
        lacks_a_way_to_check = self.kind.noun == "check" and not keys & {"Run", "Manual"}
        if keys.issuperset(self._required_keys()) and not lacks_a_way_to_check:
            return written, prose
        body = [grammar.with_visible_key(line) for line in self.section.body]
        return fields.split(body, self.kind, self.vocabulary)

    def _read_field(self, field: WrittenField) -> None:
        key, value, line = field
        if key not in self.kind.fields:
            close = near_misses.close_key(key, self.kind.fields)
            message = f"{self.id} has an unknown field, '{key}'."
            self._report("unknown-field", key, line, message, f"Did you mean '- {close}: ...'?")
            self.values.setdefault(close or key, None)
            return
        if self.values.get(key) is not None:
            self._report("repeated-field", key, line, f"{self.id} has {key} twice.", "Keep one of them.")
            return

        self.values[key] = None
        rule, fix = self.kind.fields[key], f"Write it like {self._example(key)}."
        if grammar.is_placeholder(value):
            self._report("unwritten-field", key, line, f"{key} of {self.id} is still TODO.", fix)
            return
        try:
            self.values[key] = values.read(rule, value, self.vocabulary.primitives)
        except ValueError as cause:
            guess = did_you_mean(value, self.vocabulary.primitives if rule.form == "primitive" else rule.allowed)
            self._report("bad-value", key, line, f"{key} of {self.id}: {cause}.", guess.strip() or fix)

    def _check_prose(self, prose: list[Line]) -> None:
        absent = [key for key in self.kind.fields if key not in self.values]
        for line in prose:
            fitting = later_fields.keys_that_fit(self.kind, line.text.partition(":")[2])
            if key := near_misses.stray_field(line, self.kind, [key for key in absent if key in fitting]):
                message = f"This line of {self.id} reads like its {key} field, but is not written as one."
                fix = f"Write it like {self._example(key)}, or reword the line if it is prose."
                self._report("stray-field", key, line.number, message, fix)
                self.values[key] = None

    def _check_required_fields(self) -> None:
        line = self.section.line
        for key in self._required_keys():
            if self._lacks(key) and not self._can_do_without(key):
                fix = f"Add a line like {self._example(key)}."
                self._report("missing-field", key, line, f"{self.id} has no {key}.", fix)
        if self.kind.noun == "check" and self._lacks("Run") == self._lacks("Manual"):
            fix = "Give it either '- Run: `a command`' or '- Manual: what a person does'."
            self._report("run-or-manual", "", line, f"{self.id} needs exactly one of Run and Manual.", fix)
        if self._lacks("Serve") != self._lacks("Ready"):
            key = "Serve" if self._lacks("Serve") else "Ready"
            fix = f"A service needs both Serve and Ready. Add a line like {self._example(key)}."
            self._report("missing-field", key, line, f"{self.id} has no {key}.", fix)
        if self.values.get("Kind") == "suite" and not self._lacks("Manual"):
            fix = f"Give it a command, like {self._example('Run')}, or another Kind."
            self._report("manual-suite", "", line, f"{self.id} is a suite, which a person cannot run.", fix)

    def _can_do_without(self, key: str) -> bool:
        """A suite tests the whole, and a set-up step may be only a service."""
        if key == "Tests":
            return self.values.get("Kind") == "suite"
        return key == "Run" and not self._lacks("Serve")

    def _required_keys(self) -> list[str]:
        rules = self.kind.fields
        return [key for key in rules if rules[key].required or key in self.vocabulary.required_fields]

    def _lacks(self, key: str) -> bool:
        """Whether a field is absent or empty. One that has been reported does not count as lacking."""
        return self.values.get(key, "") in ("", ())

    def _example(self, key: str) -> str:
        return f"'- {key}: {self.kind.fields[key].example}'"

    def _report(self, code: str, key: str, line: int, message: str, fix: str) -> None:
        self.problems.append(Problem(self.path, line, message, fix, f"{code} {self.id} {key}".strip()))


def _join(lines: list[Line]) -> str:
    return "\n".join(line.text.rstrip() for line in lines).strip()
