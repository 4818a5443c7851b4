"""What a command or a worker prints, as it may be shown while it runs."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import dropwhile, zip_longest
from typing import BinaryIO

from fde_engine.attempts.commands.variables import redacted
from fde_engine.engagement.engagement import Engagement
from fde_engine.limits import LIVE_TRANSCRIPT_BYTES
from fde_engine.store.journal.eraser import Eraser, erased_text
from fde_engine.text import printable

_WINDOW_BYTES = 16_000  # Room for the largest private key, whose lines are known only by the first.
_LONGEST_LINE = 1_000_000


class LiveOutput:
    """Shows the newest whole line, redacted. Half a line waits for its end, since half a secret is not recognised."""

    def __init__(self, engagement: Engagement, show: Callable[[bytes], None]) -> None:
        self._engagement = engagement
        self._show = show
        self._recent = b""
        self._is_cut = False

    def __call__(self, chunk: bytes) -> None:
        chunk = chunk.replace(b"\r", b"\n")  # A progress bar ends its lines so.
        self._is_cut = self._is_cut or len(self._recent) + len(chunk) > _WINDOW_BYTES
        self._recent = (self._recent + chunk)[-_WINDOW_BYTES:]
        self._show(self._newest_line().encode() if b"\n" in chunk else b"")

    def _newest_line(self) -> str:
        lines = self._recent.decode(errors="replace").split("\n")
        whole_lines = lines[1:-1] if self._is_cut else lines[:-1]
        line = redacted(self._engagement, "\n".join(whole_lines)).rstrip().rpartition("\n")[2]
        # A variable of several lines is recognised only once all of them have come.
        if line and any(part in line for part in _lines_of_long_variables()):
            return "[redacted]"
        return line


class LiveTranscript:
    """Adds every whole line to a file, redacted and with no control character left in it."""

    def __init__(self, engagement: Engagement, erasers: Sequence[Eraser], file: BinaryIO) -> None:
        self._engagement = engagement
        self._erasers = list(erasers)
        self._file = file
        self._half_line = b""
        self._is_in_long_line = False
        self._recent = ""

    def __call__(self, chunk: bytes) -> None:
        if self._is_in_long_line:
            _, line_end, chunk = chunk.partition(b"\n")
            self._is_in_long_line = not line_end
        if not chunk or self._file.tell() > LIVE_TRANSCRIPT_BYTES:
            return
        waiting = re.sub(rb"\r\n|\r(?=[^\n])", b"\n", self._half_line + chunk)
        lines, line_end, self._half_line = waiting.rpartition(b"\n")
        if line_end:
            self._file.write(self._cleaned(printable(lines.decode(errors="replace")) + "\n").encode())
        if len(self._half_line) > _LONGEST_LINE:
            self._half_line, self._is_in_long_line = b"", True
            self._file.write(b"[a very long line is left out]\n")
        if self._file.tell() > LIVE_TRANSCRIPT_BYTES:
            self._file.write(b"[the rest is left out]\n")

    def _cleaned(self, lines: str) -> str:
        """A secret may have begun on an earlier line, so the new lines are redacted together with the recent ones."""
        both = self._recent + lines
        shown, now = self._redacted(self._recent), self._redacted(both)
        self._recent = both[both.rfind("\n", 0, max(0, len(both) - _WINDOW_BYTES)) + 1 :]
        pairs = zip_longest(shown.splitlines(keepends=True), now.splitlines(keepends=True), fillvalue="")
        new = "".join(line for _, line in dropwhile(lambda pair: pair[0] == pair[1], pairs))
        for part in _lines_of_long_variables():
            new = new.replace(part, "[redacted]")
        return new

    def _redacted(self, text: str) -> str:
        return erased_text(self._erasers, redacted(self._engagement, text))


def _lines_of_long_variables() -> list[str]:
    lines = [line.strip() for value in os.environ.values() if "\n" in value for line in value.split("\n")]
    return [line for line in lines if len(line) >= 8]
