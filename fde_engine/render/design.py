"""The sections of the architecture and of the plan that are not items. They say what is built, and how."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from fde_engine.documents import headings
from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.grammar import is_placeholder
from fde_engine.engagement.engagement import Engagement

_LEFT_OUT = re.compile(r"left out|out of scope|not (included|in scope|covered)|exclu[ds]|non-goal", re.I)
_SHOWS_THE_PRODUCT = re.compile(r"example|sample|will (see|get)", re.I)
_HOLDS_A_PICTURE = re.compile(r"!\[|(```|~~~) *mermaid")


class Note(NamedTuple):
    heading: str  # The opening section has none.
    text: str
    above: tuple[str, ...]  # The headings of the sections that it is a part of.

    @property
    def subject(self) -> Literal["left out", "product", "workings"]:
        headings = " / ".join([*self.above, self.heading])
        if _LEFT_OUT.search(headings):
            return "left out"
        if not self.heading or _SHOWS_THE_PRODUCT.search(headings) or _HOLDS_A_PICTURE.search(self.text):
            return "product"
        return "workings"


def notes(engagement: Engagement, name: str) -> Iterator[Note]:
    """Each section of a document that has some text, and is neither an item nor part of one."""
    document = AUTHORED[name]
    sections, _problems = headings.sections_of(document, engagement.texts.get(name, ""))
    item_level = None  # The heading level of the item that is being passed over, if there is one.
    above: dict[int, str] = {}
    for section in sections:
        if section.id in engagement.by_id and section.id[0] in document.letters:
            item_level = section.level
        elif item_level is None or section.level <= item_level:
            item_level = None
            heading = f"{section.id} {section.title}".strip() if section.level > 1 else ""
            above = {level: title for level, title in above.items() if level < section.level}
            if text := "\n".join(line.text for line in section.body).strip("\n").rstrip():
                yield Note(heading, text, tuple(above.values()))
            above[section.level] = heading


def design_notes(engagement: Engagement) -> Iterator[tuple[str, str]]:
    """The heading and text of each of the architecture's notes."""
    return ((note.heading, note.text.strip()) for note in notes(engagement, "architecture"))


def notes_for_client(engagement: Engagement, name: str) -> list[Note]:
    """Less what is still to write, and the copy of a request with which each round opens in the plan."""
    written = (note for note in notes(engagement, name) if not is_placeholder(note.text))
    return [note for note in written if not (note.heading.startswith("Round ") and _is_only_a_request(note))]


def _is_only_a_request(note: Note) -> bool:
    return note.text.startswith("The request, R") and note.text.endswith("```")


def worked_examples(engagement: Engagement) -> str:
    """What the architecture says under a heading with the word "example"."""
    return "\n\n".join(text for heading, text in design_notes(engagement) if "example" in heading.lower())
