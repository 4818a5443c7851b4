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
from fde_engine.text import one_line, printable

_SECTION = re.compile(
    r"^<!-- fde-engine:lessons (?P<slug>[a-z0-9-]+) (?P<sum>\w+) -->[ \t]*\n"
    r"(?P<text>(?:(?!<!-- fde-engine:lessons )[^\n]*\n)*?)"
    r"<!-- fde-engine:end-lessons (?P=slug) -->[ \t]*\n?",
    re.M,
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
    was_edited = _sum(old["text"]) != old["sum"]
    if was_edited and old["text"].strip():
        section += f"\n{old['text']}"
    return playbook[: old.start()] + section + playbook[old.end() :]


def without_section(playbook: str, slug: str) -> str:
    return _SECTION.sub(lambda match: "" if match["slug"] == slug else match[0], playbook)


def resealed(old: str, new: str) -> str:
    """`new` is `old` with a change of the engine's own. The sections that nobody had edited get fitting checksums."""
    whole = {match["slug"] for match in _SECTION.finditer(old) if _sum(match["text"]) == match["sum"]}

    def reseal(match: re.Match[str]) -> str:
        return match[0].replace(match["sum"], _sum(match["text"]), 1) if match["slug"] in whole else match[0]

    return _SECTION.sub(reseal, new)


def with_recurring(playbook: str) -> str:
    """The playbook with an up-to-date block of the lessons that several engagements taught."""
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
    return markers.with_block(own, f"## Recurring lessons\n\n{printable(lines)}")


def lessons(playbook: str) -> Iterator[Lesson]:
    """The lessons of each section, and then those written by hand in the same form, under a heading with an L id."""
    for match in _SECTION.finditer(playbook):
        yield from _parsed(match["text"], seen_in=(match["slug"],))
    # Lessons written by hand may repeat an id, so each heading is parsed on its own.
    for text in re.split(r"(?m)^(?=#+ )", _SECTION.sub("", playbook)):
        yield from _parsed(text, seen_in=())


def _parsed(text: str, seen_in: tuple[str, ...]) -> Iterator[Lesson]:
    for item in parse(AUTHORED["retro"], text, Vocabulary()).items:
        if item.private:
            continue
        prose = one_line(re.sub(r"(?m)^> ?", "", item.prose))
        yield Lesson(title=item.title, text=prose[:1000], tags=item.tags, seen_in=seen_in)


def _sum(text: str) -> str:
    return digest(text.split())[:8]
