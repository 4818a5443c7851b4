"""The architecture's own sections, which say how the product is built."""

from collections.abc import Iterator

from fde_engine.documents import grammar
from fde_engine.engagement.engagement import Engagement


def design_notes(engagement: Engagement) -> Iterator[tuple[str, str]]:
    """The architecture's sections that are neither items nor part of one."""
    item_level = None
    for section in grammar.sections("", engagement.texts.get("architecture", ""))[0]:
        if section.id in engagement.by_id and section.id[0] in "NX":
            item_level = section.level
        elif item_level is None or section.level <= item_level:
            item_level = None
            if text := "\n".join(line.text for line in section.body).strip():
                yield (f"{section.id} {section.title}".strip() if section.level > 1 else ""), text
