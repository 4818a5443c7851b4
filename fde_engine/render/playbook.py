"""`fde/playbook.md`: a section of lessons for each finished engagement, among the user's own text."""

import re
from collections.abc import Iterator

from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import Vocabulary
from fde_engine.documents.parsing import parse
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Lesson
from fde_engine.hashing import digest
from fde_engine.render import markers
from fde_engine.render.templates import Templates
from fde_engine.rules.lessons import merged
from fde_engine.text import one_line

_SECTION = re.compile(
    r"^<!-- fde-engine:lessons (?P<slug>[a-z0-9-]+) (?P<sum>\w+) -->[ \t]*\n(?P<text>.*?)"
    r"^<!-- fde-engine:end-lessons (?P=slug) -->[ \t]*\n?",
    re.M | re.S,
)


def section(templates: Templates, engagement: Engagement) -> str:
    slug, text = engagement.slug, templates.render("records/lessons.md.j2", engagement=engagement)
    return f"<!-- fde-engine:lessons {slug} {_sum(text)} -->\n{text}<!-- fde-engine:end-lessons {slug} -->\n"


def slugs(playbook: str) -> set[str]:
    return {match["slug"] for match in _SECTION.finditer(playbook)}


def with_section(playbook: str, section: str) -> str:
    """A section is rewritten only when its retro has changed, and what someone wrote into it is then kept below it."""
    new = _SECTION.match(section)
    if new is None:
        return playbook
    old = next((match for match in _SECTION.finditer(playbook) if match["slug"] == new["slug"]), None)
    if old is None:
        return f"{playbook.rstrip() or '# Playbook'}\n\n{section}"
    if old["sum"] == new["sum"]:
        return playbook
    edited = f"\n{old['text']}" if _sum(old["text"]) != old["sum"] and old["text"].strip() else ""
    return playbook[: old.start()] + section + edited + playbook[old.end() :]


def with_recurring(playbook: str) -> str:
    own = markers.without_block(playbook)
    recurring = [lesson for lesson in merged(lessons(playbook)) if len(lesson.seen_in) > 1]
    if not recurring:
        return own.replace(markers.PLACE, "")
    lines = "".join(
        f"- {lesson.title} (seen in {len(lesson.seen_in)} engagements: {', '.join(lesson.seen_in)})\n"
        for lesson in recurring
    )
    if markers.PLACE not in own and (first := _SECTION.search(own)):
        own = f"{own[: first.start()]}{markers.PLACE}\n{own[first.start() :]}"
    return markers.with_block(own, f"## Recurring lessons\n\n{lines}")


def lessons(playbook: str) -> Iterator[Lesson]:
    """Those of each section, and those written by hand in the same form, each under a heading with an L id."""
    parts = [((match["slug"],), match["text"]) for match in _SECTION.finditer(playbook)]
    by_hand = re.split(r"(?m)^(?=#+ )", _SECTION.sub("", playbook))  # One by one, as they may repeat an id.
    for seen_in, text in [*parts, *(((), text) for text in by_hand)]:
        for item in parse(AUTHORED["retro"], text, Vocabulary()).items:
            prose = one_line(re.sub(r"(?m)^> ?", "", item.prose))
            yield Lesson(title=item.title, text=prose[:1000], tags=item.tags, seen_in=seen_in)


def _sum(text: str) -> str:
    return digest(text.split())[:8]
