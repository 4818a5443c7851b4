"""How the turns of a call or a mail stand in a source's text, and reading them back from it.

    **Treasurer** [00:08:12]
    > Only the Saturday volunteer.

    **Kim Park** [2026-03-02 09:15] (quoted from an earlier mail)
    > Who will type the loans in?

Every line of the words starts with ">", so nothing that is said can pass for the start of another turn.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fde_engine.text import one_line

_UNNAMED = "Unnamed speaker"
_QUOTED = " (quoted from an earlier mail)"
_MACHINE_HEARD = " (machine-heard)"
_TURN = re.compile(
    r"^\*\*(?P<speaker>[^*\n]+)\*\*(?: \[(?P<time>[^\[\]\n]+)\])?"
    rf"(?P<quoted>{re.escape(_QUOTED)})?(?P<machine_heard>{re.escape(_MACHINE_HEARD)})?"
    r"(?P<lines>(?:\n>.*)+)",
    re.MULTILINE,
)


class Turn(NamedTuple):
    """What one person said or wrote, until another took over."""

    speaker: str
    """Empty when the source does not say who it was."""
    time: str
    """The place in a call, such as 00:08:12, or the date of a mail. Empty when the source gives none."""
    words: str
    quoted: bool = False
    """Whether a mail only repeats these words from an earlier one."""
    machine_heard: bool = False
    """Whether a model took these words from a recording, so that a figure in them may be wrong."""


def write_turns(turns: Iterable[Turn]) -> str:
    return "\n".join(_written(turn) for turn in turns if turn.words.strip())


def read_turns(text: str) -> list[Turn]:
    """The turns in a source's text, in order. A source that is neither a call nor a mail has none."""
    return [
        Turn(
            speaker="" if match["speaker"] == _UNNAMED else match["speaker"],
            time=match["time"] or "",
            words=re.sub(r"\n> ?", "\n", match["lines"]).removeprefix("\n"),
            quoted=bool(match["quoted"]),
            machine_heard=bool(match["machine_heard"]),
        )
        for match in _TURN.finditer(text)
    ]


def _written(turn: Turn) -> str:
    heading = f"**{one_line(turn.speaker.replace('*', '')) or _UNNAMED}**"
    if time := one_line(re.sub(r"[\[\]]", "", turn.time)):
        heading += f" [{time}]"
    if turn.quoted:
        heading += _QUOTED
    if turn.machine_heard:
        heading += _MACHINE_HEARD
    lines = [f"> {line}".rstrip() for line in turn.words.strip().splitlines()]
    return "\n".join([heading, *lines]) + "\n"
