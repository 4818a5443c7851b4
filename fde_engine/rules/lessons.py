"""Which lessons are the same lesson, and which bear on an engagement."""

import re
from collections import defaultdict
from collections.abc import Iterable

from fde_engine.documents.items import SUBJECTS
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Lesson
from fde_engine.phases import PHASES

RECALLED = 6
_FILLER = re.compile(
    "an?|the|and|or|of|to|in|on|at|for|with|by|from|as|is|are|be|it|that|this|your?|our|their|we|always"
)


def merged(lessons: Iterable[Lesson]) -> list[Lesson]:
    """Two are one when their titles share three fifths of their words."""
    found: list[tuple[set[str], Lesson]] = []
    having: defaultdict[str, set[int]] = defaultdict(set)
    for lesson in lessons:
        words = _words(lesson.title)
        for index in sorted(set().union(*(having[word] for word in words))):
            known, twin = found[index]
            if 5 * len(words & known) >= 3 * len(words | known):
                tags, seen_in = dict.fromkeys(twin.tags + lesson.tags), sorted({*twin.seen_in, *lesson.seen_in})
                found[index] = known, twin.model_copy(update={"tags": tuple(tags), "seen_in": tuple(seen_in)})
                break
        else:
            for word in words:
                having[word].add(len(found))
            found.append((words, lesson))
    return [lesson for _, lesson in found]


def relevant(lessons: Iterable[Lesson], engagement: Engagement) -> tuple[Lesson, ...]:
    """A lesson is passed over only if its tags are all about matters that this brief does not mention."""
    ours = _words(" ".join([engagement.state.title, *(f"{i.title} {i.prose}" for i in engagement.items("GCA"))]))
    general = _words(" ".join([*SUBJECTS, *PHASES, "process general"]))
    ranked = []
    for newness, lesson in enumerate(merged(lesson for lesson in lessons if lesson.seen_in != (engagement.slug,))):
        tags, shared = _words(" ".join(lesson.tags)), len(_words(lesson.title) & ours)
        if not tags or tags & (ours | general) or shared > 1 or len(lesson.seen_in) > 1:
            ranked.append((3 * len(tags & ours) + 2 * len(lesson.seen_in[1:]) + shared, newness, lesson))
    return tuple(lesson for *_, lesson in sorted(ranked, reverse=True)[:RECALLED])


def _words(text: str) -> set[str]:
    return {
        word.removesuffix("s") or word
        for word in re.findall(r"[^\W_]+", text.casefold())
        if not _FILLER.fullmatch(word)
    }
