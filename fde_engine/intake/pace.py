"""Progress for reading that turns out to be slow. Quick reading says nothing."""

import time

from fde_engine.intake.extraction import ReadOptions
from fde_engine.progress import StillReading

SILENT_SECONDS = 3.0


class Pace:
    def __init__(self, name: str, options: ReadOptions) -> None:
        self._name = name
        self._progress = options.progress
        self._last_word = time.monotonic()

    def reached(self, unit: str, number: int, total: int = 0) -> None:
        if self._progress is not None and time.monotonic() - self._last_word >= SILENT_SECONDS:
            self._progress.tell(StillReading(self._name, unit, number, total))
            self._last_word = time.monotonic()
