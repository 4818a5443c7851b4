"""What a command or a worker prints, as it may be shown while it runs."""

import os
from collections.abc import Callable

from fde_engine.attempts.variables import redacted
from fde_engine.engagement.engagement import Engagement

_WINDOW_BYTES = 16_000  # Room for the largest private key, whose lines are known only by the first.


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


def _lines_of_long_variables() -> list[str]:
    lines = [line.strip() for value in os.environ.values() if "\n" in value for line in value.split("\n")]
    return [line for line in lines if len(line) >= 8]
