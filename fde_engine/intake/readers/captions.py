"""WebVTT and SRT captions, as turns with a speaker and a time."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from fde_engine.documents.turns import write_turns
from fde_engine.intake.extraction import Extraction, ReadOptions
from fde_engine.intake.readers.plain import decoded
from fde_engine.intake.speech import CLOCK, Piece, as_turns, is_name, seconds_of, summary_of
from fde_engine.text import one_line

CAPTION_EXTENSIONS = {".srt", ".vtt"}
_TIMING = re.compile(rf"({CLOCK}) *--> *{CLOCK}")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?[^\S\n]+([^<>\n]{1,200})>")
# Only the tags that the formats define are markup. In "cost <5k and handle >100" there is none.
_MARKUP = re.compile(
    rf"</?(?:[bciuv]|ruby|rt)(?:\.[\w.-]+)?>|</?(?:font|lang)\b[^<>\n]{{0,200}}>|<{CLOCK}>|\{{\\an\d\}}", re.IGNORECASE
)
_LABELLED = re.compile(r"(?:>> *|- *)?(?:\[(?P<bracketed>[^\[\]]{1,60})\]|(?P<bare>[^:\[\]]{1,60})): ++(?P<words>.*)")
_ENTITY = re.compile(r"&#?\w+;")


def read_captions(name: str, data: bytes, options: ReadOptions) -> Extraction:
    text, warnings = decoded(name, data, options)
    cues = list(_cues(text))
    if not cues:
        doubt = f"{name} has no captions with times in it, so it was read as plain text."
        return Extraction(text, (*warnings, doubt) if text.strip() else warnings)
    labels = Counter(_label(line)[0] for _, lines in cues for line in lines)
    # Zoom names the speaker of every caption, by whatever name was typed into it.
    all_are_named = len(cues) > 2 and all(_label(lines[0])[0] for _, lines in cues if lines)
    names = {label for label in labels if label and (all_are_named or is_name(label))}
    turns = as_turns(piece for seconds, lines in cues for piece in _pieces(seconds, lines, names))
    if any("-->" in turn.words for turn in turns):
        warnings += (f"{name} has a caption whose time cannot be read. Its words are kept with the caption before.",)
    return Extraction(write_turns(turns), warnings, summary=summary_of(turns))


def _cues(text: str) -> Iterator[tuple[float, list[str]]]:
    """The start and the lines of each caption."""
    # A comment or a style runs up to the next empty line, and nobody said it.
    text = re.sub(r"(?m)(?<=\n\n)(?:NOTE|STYLE|REGION)(?:[ \t].*)?$(?:\n(?!.*-->).+)*", "", text)
    lines = [line.strip() for line in text.split("\n")]
    starts = [(number, timing) for number, line in enumerate(lines) if (timing := _TIMING.match(line))]
    ends = [number - _is_identifier(lines, number - 1) for number, _ in starts[1:]]
    for (start, timing), end in zip(starts, [*ends, len(lines)], strict=False):
        yield seconds_of(timing[1]), [line for line in lines[start + 1 : end] if line]


def _is_identifier(lines: list[str], number: int) -> bool:
    """Whether the line above a caption's time is its number or its name."""
    return lines[number].isdigit() or not lines[number - 1]


def _pieces(seconds: float, lines: list[str], names: set[str]) -> Iterator[Piece]:
    unvoiced, *voiced = _VOICE.split("\n".join(lines))
    name, said = "", list[str]()
    for line in unvoiced.split("\n"):
        label, words = _label(line)
        if label in names:
            yield Piece(name, seconds, one_line(" ".join(said)))
            name, said = label, [words]
        else:
            said.append(_plain(line))
    yield Piece(name, seconds, one_line(" ".join(said)))
    for speaker, words in zip(voiced[::2], voiced[1::2], strict=True):
        yield Piece(_plain(speaker), seconds, _plain(words))


def _label(line: str) -> tuple[str, str]:
    """What stands before the line's first colon, if anything, and the rest."""
    match = None if _VOICE.search(line) else _LABELLED.fullmatch(_plain(line))
    return ((match["bracketed"] or match["bare"]).strip(), match["words"]) if match else ("", "")


def _plain(text: str) -> str:
    return one_line(_ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub("", text)))
