"""Headings that are meant as items although they do not start with an id, such as "✅ M1: Loans".

One whose id is plain to see is read as that item, and any other is reported. A heading that passes as prose must go on
doing so, because the items that a document yields, and their prose, are hashed into stored results.
"""

import re
from collections.abc import Collection
from itertools import count

from fde_engine.documents import grammar
from fde_engine.documents.catalog import AUTHORED, Document
from fde_engine.documents.grammar import Problem, Section
from fde_engine.documents.items import KINDS
from fde_engine.documents.near_misses import as_it_looks
from fde_engine.documents.outline import Outline
from fde_engine.documents.typography import plain_punctuation

_ID_ANYWHERE = re.compile(
    rf"(?<![A-Za-z]){grammar.BARE_ID}"
    r"(?:\]\([^()]*\))?"  # The target, if the id is a link.
    r"[*_`\]\"]*\s*(?P<separator>[:.)\-–—]*)[*_]*\s*"
)


def sections_of(document: Document, text: str, outline: Outline = ()) -> tuple[list[Section], list[Problem]]:
    """A document's sections, with an id for each item that has something before its id."""
    sections, problems = grammar.sections(document.path, text, outline)
    plain_ids = {section.id for section in sections}
    for index, section in enumerate(sections):
        item = behind_decoration(section, document.letters)
        if item and item.title and item.id not in plain_ids and _meant_letter(document, section, plain_ids):
            sections[index] = item
    return sections, problems


def behind_decoration(section: Section, letters: str) -> Section | None:
    """The section with the id that follows a noun, an emoji, a bracket or a direction mark in its heading."""
    heading = plain_punctuation(section.title)
    match = _ID_ANYWHERE.search(heading)
    if section.id or match is None:
        return None
    letter = match["letter"].upper()
    lead, title = heading[: match.start()], section.title[match.end() :]
    if letter not in letters:
        return None
    if len(_fields_held(section, letter)) < max(len(_fields_held(section, other)) for other in letters):
        return None  # As in "Verify S3: uploads", above the fields of a check.
    if not _is_decoration(lead, section, letter, has_separator=bool(match["separator"])):
        return None
    emphasis = lead[len(lead.rstrip("*_")) :]
    if title.count(emphasis) == 1:  # The emphasis that opened before the id closes after the title.
        title = title.removesuffix(emphasis)
    return section._replace(id=f"{letter}{int(match['number'])}", title=title)


def problem_with(document: Document, section: Section, ids: Collection[str]) -> Problem | None:
    """What is wrong with a heading that is no item of this document. One such as "Q3 goals" is simply prose."""
    letter = section.id[:1]
    if letter in KINDS and _fields_held(section, letter):
        home = next(other for other in AUTHORED.values() if letter in other.letters)
        message = f"{section.id} is an item that belongs in another document."
        fix = f"Move the {KINDS[letter].noun} to {home.path}."
        return Problem(document.path, section.line, message, fix, f"misplaced-item {section.id}")
    if meant := _meant_letter(document, section, ids):
        number = next(number for number in count(1) if f"{meant}{number}" not in ids)
        message = f"'{section.title}' reads like an item, but its heading does not start with an id."
        fix = f"Start it with one Latin letter and a number, as in '### {meant}{number}: its title', or reword it."
        return Problem(document.path, section.line, message, fix, f"heading-without-id {section.title}")
    return None


def _is_decoration(lead: str, section: Section, letter: str, has_separator: bool) -> bool:
    """Whether what stands before an id only adorns it. "Milestone M1 notes" is about M1, and is not M1."""
    if "~" in lead or "<" in lead:  # The item may be struck out.
        return False
    words = " ".join(word for word in lead.lower().split() if any(map(str.isalpha, word))).strip("*_:[(")
    if not words:
        return True
    if words == KINDS[letter].noun:
        return has_separator or bool(_fields_held(section, letter))
    # Any one word may be the noun in another language.
    names_another_kind = any(words == kind.noun for kind in KINDS.values())
    return has_separator and " " not in words and not names_another_kind


def _meant_letter(document: Document, section: Section, ids: Collection[str]) -> str | None:
    """The kind of item that a heading was meant as, judged by its noun, a misshapen id, or the fields under it."""
    if not section.title:
        return None
    for letter in document.letters:
        if _names_an_item(as_it_looks(section.title), letter, ids):
            return letter
    letter = max(document.letters, key=lambda letter: len(_fields_held(section, letter)))
    held = _fields_held(section, letter)
    return letter if len(held) > 1 or held & {"Run", "Accept"} else None


def _names_an_item(title: str, letter: str, ids: Collection[str]) -> bool:
    noun = f"(?i:{KINDS[letter].noun})"
    numbered_noun = rf"{noun}(?::| #?\d+\b)"  # As in "Milestone:" or "Milestone 2".
    misshapen_id = rf"{letter}(?:[._]?\d|(?: \d+)?:)"  # As in "M1.1", "M.2", "M 2:" or "M:".
    if re.match(rf"[\W\d_]*(?:{numbered_noun}|{misshapen_id})", title):
        return True
    # A heading may mention an item that exists, as in "Milestone M1 notes" or "More on loans (M1)".
    mention = re.search(rf"^{noun} ({letter}\d+)|[(\[]({letter}\d+)[)\]]$", title)
    return mention is not None and (mention[1] or mention[2]) not in ids


def _fields_held(section: Section, letter: str) -> set[str]:
    """The bulleted fields under a heading that an item of this kind could have."""
    fields = map(grammar.field, section.body)
    return {found.key for found in fields if found and found.bulleted and found.key in KINDS[letter].fields}
