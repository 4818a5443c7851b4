"""Finding the turns in a transcript that a meeting tool exported as text or as a document."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath
from unicodedata import normalize

from fde_engine.documents.turns import Turn, read_turns, write_turns
from fde_engine.intake.extraction import Extraction
from fde_engine.intake.speech import CLOCK, clock_of, ends_sentence, is_name, seconds_of, summary_of

_EXTENSIONS = {"", ".docx", ".md", ".odt", ".rtf", ".txt"}
_WHO = r"(?P<speaker>[^\s:\[\]][^:\[\]]{0,59}?)"
_WHEN = rf"[\[(]?(?P<time>{CLOCK})[\])]?"
_OPENINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{_WHEN}[\s-]{{1,8}}{_WHO} ?:(?P<words>\s.*|)",  # [00:01:02] Kim: Hello.
        rf"{_WHO}[\s|-]{{1,8}}{_WHEN}(?::(?P<words>\s.*)|:?)",  # Kim (01:02): Hello. The words may be on the next line.
        rf"\[{_WHO}\] {_WHEN}(?P<words>)",  # [Kim] 10:01:02
        rf"(?P<time>){_WHO}:(?P<words>\s.*)",  # Kim: Hello.
    )
]
_TIME_ALONE = re.compile(rf"(?:#+ )?{_WHEN}")


def with_turns(name: str, extraction: Extraction) -> Extraction:
    """The extraction with its turns marked, if it reads as a conversation. Lines that are no turn stay as they are."""
    text = extraction.text
    if not text or PurePath(name).suffix.lower() not in _EXTENSIONS or read_turns(text):
        return extraction
    parts = list(_parts(text))
    turns = [part for part in parts if isinstance(part, Turn)]
    if not _is_conversation(turns, text):
        return extraction
    blocks = []
    for is_turn, run in groupby(parts, lambda part: isinstance(part, Turn)):
        if is_turn:
            blocks.append(write_turns(part for part in run if isinstance(part, Turn)))
        elif other := "\n".join(map(str, run)).strip("\n"):
            blocks.append(f"{other}\n")
    return replace(extraction, text="\n".join(blocks), summary=summary_of(turns))


def _is_conversation(turns: list[Turn], text: str) -> bool:
    """A list of fields has labels and colons too. In a talk, people speak in sentences and speak again."""
    spoken = Counter(turn.speaker for turn in turns)
    if len(spoken) < 2 or max(spoken.values()) < 2:
        return False
    in_sentences = sum(ends_sentence(turn.words) for turn in turns) > len(turns) / 2
    is_most_of_it = sum(len(turn.speaker + turn.time + turn.words) for turn in turns) > len(text) / 2
    return in_sentences and is_most_of_it


def _parts(text: str) -> Iterator[Turn | str]:
    """The turns, and each line that belongs to none."""
    lines = [line.removesuffix("\\") for line in text.split("\n")]  # Markdown's mark of a line break in Word.
    openings = [_opening(line) for line in lines]
    # Where every turn has a time, a line like "Price: 40" is a part of what somebody said.
    timed = sum(bool(opening and opening.time) for opening in openings)
    if timed > sum(map(bool, openings)) / 2:
        openings = [opening if opening and opening.time else None for opening in openings]
    time = ""
    number = 0
    while number < len(lines):
        opening = openings[number]
        if opening is None:
            if alone := _TIME_ALONE.fullmatch(lines[number].strip()):
                time = clock_of(seconds_of(alone["time"]))
            yield lines[number]
            number += 1
            continue
        end = number + 1
        while end < len(lines) and openings[end] is None and _goes_on(opening, lines[end]):
            end += 1
        words = "\n".join([opening.words, *lines[number + 1 : end]]).strip()
        yield opening._replace(time=opening.time or time, words=words) if words else lines[number]
        number = end


def _goes_on(opening: Turn, line: str) -> bool:
    """Words that began beside the name end with their paragraph. Those below a name run up to the next name."""
    if line.startswith("#") or _TIME_ALONE.fullmatch(line.strip()):
        return False
    return bool(line.strip()) or not opening.words


def _opening(line: str) -> Turn | None:
    """The turn that begins on this line, with the words that the line holds."""
    line = line.replace("**", "", 2).strip()
    for pattern in _OPENINGS:
        if (match := pattern.fullmatch(line)) and is_name(match["speaker"]):
            time = match["time"] and clock_of(seconds_of(match["time"]))
            return Turn(normalize("NFC", match["speaker"].strip()), time, (match["words"] or "").strip())
    return None
