"""Which lessons are the same lesson, which bear on an engagement, and whether a text quotes one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from fde_engine.documents.items import SUBJECTS
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Lesson
from fde_engine.phases import PHASES

RECALLED = 6  # How many lessons an engagement starts with, at most.
_SHORTEST_TITLE = 3  # In words. A shorter title turns up in any text.
_QUOTE = 8  # So many words in a row are no coincidence.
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


def line_of_quote(engagement: Engagement, text: str, known: str = "") -> int | None:
    """The line on which a text first quotes a recalled lesson. Words that `known` or the brief holds do not count."""
    if not engagement.state.lessons:
        return None
    said = _spaced(text)
    quotes = [passage for lesson in engagement.state.lessons for passage in _passages(lesson) if passage in said]
    own = _spaced(f"{known} {engagement.texts['brief']}") if quotes else ""
    starts = [said.index(quote) for quote in quotes if quote not in own]
    if not starts:
        return None
    first_word = list(re.finditer(r"[^\W_]+", text))[said.count(" ", 0, min(starts))]
    return text.count("\n", 0, first_word.start()) + 1


def quoting_fault(engagement: Engagement, what: str, text: str, given: str = "") -> str:
    """Why the client may not be shown what a worker wrote, if so. It is stored too, so it repeats none of the words."""
    line = line_of_quote(engagement, text, given)
    if line is None:
        return ""
    return f"{what} quotes a lesson on line {line}, and the client reads it. Say what follows for them in other words."


def _passages(lesson: Lesson) -> Iterator[str]:
    for words in (_spaced(lesson.title).split(), _spaced(lesson.text).split()):
        for start in range(len(words) - _QUOTE + 1):
            yield f" {' '.join(words[start : start + _QUOTE])} "
    if len(_spaced(lesson.title).split()) >= _SHORTEST_TITLE:
        yield _spaced(lesson.title)


def _spaced(text: str) -> str:
    """The words between single spaces, so that case, emphasis and line breaks make no difference."""
    words = re.findall(r"[^\W_]+", text)
    return f" {' '.join(words).lower()} "
