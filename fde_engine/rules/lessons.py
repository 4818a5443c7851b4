"""Which lessons are the same lesson, and which bear on an engagement."""

import re
from collections import defaultdict
from collections.abc import Iterable

from fde_engine.documents.items import SUBJECTS
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Lesson
from fde_engine.phases import PHASES

RECALLED = 6  # How many lessons an engagement starts with, at most.
_GENERAL_TAGS = (*SUBJECTS, *PHASES, "process", "general")  # A lesson with one of these bears on any engagement.
_FILLER = re.compile(
    "an?|the|and|or|of|to|in|on|at|for|with|by|from|as|is|are|be|it|that|this|your?|our|their|we|always"
)


def merged(lessons: Iterable[Lesson]) -> list[Lesson]:
    """The lessons, with each repeat folded into the first lesson that says the same."""
    kept: list[Lesson] = []
    title_words: list[set[str]] = []  # Those of each kept lesson.
    positions_by_word: defaultdict[str, set[int]] = defaultdict(set)  # This spares comparing every pair.
    for lesson in lessons:
        words = _words(lesson.title)
        candidates = sorted({position for word in words for position in positions_by_word[word]})
        twin = next((position for position in candidates if _are_alike(words, title_words[position])), None)
        if twin is not None:
            kept[twin] = _joined(kept[twin], lesson)
            continue
        for word in words:
            positions_by_word[word].add(len(kept))
        kept.append(lesson)
        title_words.append(words)
    return kept


def relevant(lessons: Iterable[Lesson], engagement: Engagement) -> tuple[Lesson, ...]:
    """The lessons of other engagements that bear most on this one's brief. Of two that tie, the newer comes first."""
    brief = [f"{item.title} {item.prose}" for item in engagement.items("GCA")]
    brief_words = _words(engagement.state.title, *brief)
    from_others = merged(lesson for lesson in lessons if lesson.seen_in != (engagement.slug,))
    newest_first = [lesson for lesson in reversed(from_others) if _may_apply(lesson, brief_words)]
    ranked = sorted(newest_first, key=lambda lesson: _weight(lesson, brief_words), reverse=True)
    return tuple(ranked[:RECALLED])


def _are_alike(words: set[str], others: set[str]) -> bool:
    """Two titles name one lesson when they share three fifths of their words."""
    return 5 * len(words & others) >= 3 * len(words | others)


def _joined(first: Lesson, repeat: Lesson) -> Lesson:
    tags = tuple(dict.fromkeys(first.tags + repeat.tags))
    seen_in = tuple(sorted({*first.seen_in, *repeat.seen_in}))
    return first.model_copy(update={"tags": tags, "seen_in": seen_in})


def _may_apply(lesson: Lesson, brief_words: set[str]) -> bool:
    """A lesson is passed over only if it was learnt once, and is all about matters that the brief does not mention."""
    tags = _words(*lesson.tags)
    if not tags or tags & brief_words or tags & _words(*_GENERAL_TAGS):
        return True
    return len(lesson.seen_in) > 1 or len(_words(lesson.title) & brief_words) > 1


def _weight(lesson: Lesson, brief_words: set[str]) -> int:
    shared_tags = len(_words(*lesson.tags) & brief_words)
    repeats = max(len(lesson.seen_in) - 1, 0)
    shared_words = len(_words(lesson.title) & brief_words)
    return 3 * shared_tags + 2 * repeats + shared_words


def _words(*texts: str) -> set[str]:
    """The words that carry meaning, in the singular."""
    words = re.findall(r"[^\W_]+", " ".join(texts).casefold())
    return {word.removesuffix("s") or word for word in words if not _FILLER.fullmatch(word)}
