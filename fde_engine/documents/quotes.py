"""Finding a quote in a source's text, with who said it and when."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from fde_engine.documents.turns import Turn, read_turns
from fde_engine.text import one_line

FEWEST_WORDS = 3  # Fewer could be found in almost any call, so they count only as a whole sentence.
_REACH = 300  # How many characters a quote grows by, on each side, to reach the ends of its sentences.

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese have no spaces, so each character counts as a word.
_LETTER = rf"[^\W_{_UNSPACED}]"
# These patterns are slow to compile, so that is left until one is used.
_WORD = rf"[{_UNSPACED}]|{_LETTER}+"
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)]*(?=\s|$)|[。！？]|\n\s*\n|\n(?=\s*[-*#|])")
_NUMBER_WORD = (
    r"zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion|half|dozen"
)
_FIGURE = rf"(?i)[$€£]?\d(?:[\d.,:/]*\d)?[%k]?|\b(?:{_NUMBER_WORD})(?:[ -](?:{_NUMBER_WORD}))*\b"


class Passage(NamedTuple):
    """The sentences that hold a quote, as the source has them."""

    words: str
    turn: Turn  # The one in which the quote begins.
    place: tuple[int, int]  # For putting the passages of one source in the order in which they were said.


def passages(quote: str, text: str) -> Iterator[Passage]:
    """Each place where one speaker says these words, whatever the case and the punctuation.

    A passage is whole sentences, so that "everyone has a phone" cannot be cut from "Not everyone has a phone."
    """
    words = _words(quote)
    if not words:
        return
    pattern = _pattern(words)
    text = unicodedata.normalize("NFC", text)
    all_turns = read_turns(text) or [Turn(speaker="", time="", words=text)]
    # Captions cut one person's sentence into several turns.
    for number, (_, group) in enumerate(groupby(all_turns, lambda turn: (turn.speaker, turn.quoted))):
        turns = list(group)
        speech = " ".join(turn.words for turn in turns)
        order = -number if turns[0].quoted else number  # The further down a mail is quoted, the older it is.
        ends = list(accumulate(len(turn.words) + 1 for turn in turns))
        for match in pattern.finditer(speech):
            sentences = _sentences_around(speech, *match.span())
            if len(words) >= FEWEST_WORDS or len(_words(sentences)) == len(words):
                yield Passage(sentences, turns[bisect(ends, match.start())], (order, match.start()))


def is_short(quote: str) -> bool:
    return len(_words(quote)) < FEWEST_WORDS


def figures(text: str) -> list[str]:
    """The numbers in a text, in digits or in English words."""
    return list(dict.fromkeys(re.findall(_FIGURE, text)))


def _words(text: str) -> list[str]:
    return re.findall(_WORD, unicodedata.normalize("NFC", text))


def _pattern(words: list[str]) -> re.Pattern[str]:
    parts = [f"(?<!{_LETTER})" if re.match(_LETTER, words[0]) else "", words[0]]
    for before, word in pairwise(words):
        needs_a_gap = re.match(_LETTER, before) and re.match(_LETTER, word)
        parts += [r"[\W_]+" if needs_a_gap else r"[\W_]*", word]
    parts.append(f"(?!{_LETTER})" if re.match(_LETTER, words[-1]) else "")
    return re.compile("".join(parts), re.I)


def _sentences_around(speech: str, start: int, end: int) -> str:
    earliest, latest = max(0, start - _REACH), end + _REACH
    ends_before = [match.end() for match in _SENTENCE_END.finditer(speech, earliest, start + 1) if match.end() <= start]
    end_after = _SENTENCE_END.search(speech, end, latest + 1)
    first = ends_before[-1] if ends_before else earliest
    last = min(end_after.end() if end_after else len(speech), latest)
    opening = "…" if earliest and not ends_before else ""
    closing = "…" if last == latest else ""
    return opening + one_line(speech[first:last]).removeprefix("- ") + closing
