"""The engineer's guesses: lines of the architecture or the plan that begin with "Guess:", and what the client said."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fde_engine.documents.formatting import reads_the_same
from fde_engine.documents.grammar import BULLET
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import GuessRuled
from fde_engine.engagement.tasks import Task
from fde_engine.text import one_line

DESIGN = "design"  # Stands for an item's id where a guess is in one of the architecture's own sections.

# A guess runs on over the lines that follow it, up to a blank one, a list entry or another guess.
_MARK = rf"[ \t]*(?:{BULLET}[ \t]+)?[*_]*Guess[*_]*[ \t]*[:：][*_]*"
_GUESS = rf"(?im)^{_MARK}[ \t]*(\S.*(?:\n(?!{_MARK}|[ \t]*{BULLET}\s)[ \t]*\S.*)*)"


class Guess(NamedTuple):
    id: str  # Such as N2.1, the first guess under N2.
    text: str
    document: str
    ruling: GuessRuled | None

    @property
    def owner(self) -> str:
        return self.id.partition(".")[0]

    @property
    def verdict(self) -> str:
        return self.ruling.verdict if self.ruling else ""


def guesses(engagement: Engagement) -> list[Guess]:
    """A verdict belongs to a guess's words, so it stays when the guess moves and lapses when it is reworded."""
    found = []
    for owner, document, texts in _texts_by_owner(engagement):
        for number, text in enumerate(texts, 1):
            rulings = (
                ruling for ruling in reversed(engagement.state.guess_rulings) if reads_the_same(ruling.guess, text)
            )
            found.append(Guess(f"{owner}.{number}", text, document, next(rulings, None)))
    return found


def unconfirmed(engagement: Engagement) -> list[Guess]:
    """Those that have not been put to the client."""
    return [guess for guess in guesses(engagement) if guess.ruling is None]


def holding_up(engagement: Engagement, task: Task) -> list[Guess]:
    """The unconfirmed guesses that a task's code would rest on."""
    if not task.is_code:
        return []
    items = [milestone for milestone in engagement.items("M") if milestone.id == task.id] or engagement.items("V")
    needs = {need for item in items for need in item.needs}
    gaps = {gap.id for gap in engagement.items("X") if needs.intersection(gap.affects)}
    owners = {DESIGN, *needs, *gaps, *(item.id for item in items)}
    return [guess for guess in unconfirmed(engagement) if guess.owner in owners]


def _texts_by_owner(engagement: Engagement) -> Iterator[tuple[str, str, list[str]]]:
    """Each owner, with its document and the words of its guesses."""
    of_items = set()
    for document in ("architecture", "plan"):
        for item in engagement.parsed[document].items:
            texts = _texts(item.prose)
            of_items.update(texts)
            yield item.id, document, texts
    # The prose of a section holds that of the sections below it, so one guess may be found several times.
    in_sections = _texts("\n\n".join(engagement.parsed["architecture"].prose.values()))
    yield DESIGN, "architecture", [text for text in dict.fromkeys(in_sections) if text not in of_items]


def _texts(prose: str) -> list[str]:
    if "guess" not in prose.lower():  # Most documents have none, and the pattern is slow to compile.
        return []
    return [one_line(text) for text in re.findall(_GUESS, prose)]
