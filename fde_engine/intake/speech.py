"""What captions, transcripts and recordings share: times, speakers' names, and pieces of speech."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fde_engine.documents.turns import Turn
from fde_engine.text import counted

CLOCK = r"(?:\d{1,2}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,7})?"
_LONGEST_SENTENCE_SECONDS = 45  # Captions without punctuation would otherwise make one turn of a whole call.
_PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "du", "el", "la", "le", "van", "von"}
# These stand before a colon in notes, headers and logs, and are nobody's name.
_LABELS = {
    *("action", "actions", "agenda", "attendees", "cc", "date", "decision", "description", "duration", "example"),
    *("from", "location", "note", "notes", "participants", "present", "subject", "summary", "time", "title", "to"),
    *("todo", "topic", "debug", "error", "fatal", "info", "trace", "warn", "warning"),
}


class Piece(NamedTuple):
    """A few seconds of speech, such as one caption."""

    speaker: str
    seconds: float
    words: str


def seconds_of(clock: str) -> float:
    parts = reversed(clock.replace(",", ".").split(":"))
    return float(sum(float(part) * 60**place for place, part in enumerate(parts)))


def clock_of(seconds: float) -> str:
    whole = int(seconds)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"


def is_name(label: str) -> bool:
    """Whether words before a colon read as a speaker's name, like "Kim van Dijk (Acme)" or "Speaker 2"."""
    words = re.sub(r"\([^()]*\)", "", label).split()
    if not 0 < len(words) <= 5 or not words[0][0].isalpha() or label.lower() in _LABELS:
        return False
    return all(word in _PARTICLES or not word[0].islower() for word in words)


def ends_sentence(words: str) -> bool:
    return words.rstrip("\"'”’)] \n").endswith(tuple(".?!…。？！"))


def as_turns(pieces: Iterable[Piece]) -> list[Turn]:
    """A sentence that runs over several pieces becomes one turn, so that it can be quoted whole."""
    runs: list[list[Piece]] = []
    for piece in pieces:
        if runs and _continues(runs[-1], piece):
            runs[-1].append(piece)
        elif piece.words:
            runs.append([piece])
    return [Turn(run[0].speaker, clock_of(run[0].seconds), " ".join(piece.words for piece in run)) for run in runs]


def _continues(run: list[Piece], piece: Piece) -> bool:
    is_soon = 0 <= piece.seconds - run[0].seconds < _LONGEST_SENTENCE_SECONDS
    return bool(piece.words) and piece.speaker in (run[0].speaker, "") and is_soon and not ends_sentence(run[-1].words)


def summary_of(turns: Sequence[Turn]) -> str:
    speakers = list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker))
    who = ", ".join(speakers) if len(speakers) <= 8 else f"{len(speakers)} speakers"
    return counted(len(turns), "turn") + (f" by {who}" if who else ", with no speaker named")
