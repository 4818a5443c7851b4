"""The architecture's own sections, which say how the product is built."""

from collections.abc import Iterator

from fde_engine.documents import headings
from fde_engine.documents.catalog import AUTHORED
from fde_engine.engagement.engagement import Engagement


def design_notes(engagement: Engagement) -> Iterator[tuple[str, str]]:
    """The heading and text of each section that is neither an item nor part of one. The opening one has no heading."""
    sections, _problems = headings.sections_of(AUTHORED["architecture"], engagement.texts.get("architecture", ""))
    item_level = None  # The heading level of the item that is being passed over, if there is one.
    for section in sections:
        if section.id in engagement.by_id and section.id.startswith(("N", "X")):
            item_level = section.level
        elif item_level is None or section.level <= item_level:
            item_level = None
            heading = f"{section.id} {section.title}".strip() if section.level > 1 else ""
            if text := "\n".join(line.text for line in section.body).strip():
                yield heading, text


def worked_examples(engagement: Engagement) -> str:
    """What the architecture says under a heading with the word "example"."""
    return "\n\n".join(text for heading, text in design_notes(engagement) if "example" in heading.lower())
