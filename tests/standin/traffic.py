"""The record of what was asked of the stand-in."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tests.standin.wire import Request


@dataclass
class Entry:
    origin: str
    method: str
    path: str
    query: dict[str, str]
    had_token: bool
    start: float
    end: float = math.inf


class Traffic:
    def __init__(self) -> None:
        self.log: list[Entry] = []
        self.peak = 0
        self._active = 0
        self._lock = threading.Lock()

    @contextmanager
    def recording(self, request: Request) -> Iterator[None]:
        had_token = "Authorization" in request.headers
        entry = Entry(request.origin, request.method, request.path, request.query, had_token, time.monotonic())
        with self._lock:
            self.log.append(entry)
            self._active += 1
            self.peak = max(self.peak, self._active)
        try:
            yield
        finally:
            with self._lock:
                entry.end = time.monotonic()
                self._active -= 1

    def round_trips(self, start: int = 0, stop: int | None = None) -> int:
        """The longest chain in `log[start:stop]` of requests that each began after the one before had ended.

        Requests sent together overlap only if they take a while, so set a latency first.
        """
        count, reached = 0, -math.inf
        for entry in sorted(self.log[start:stop], key=lambda entry: entry.end):
            if entry.start >= reached:
                count, reached = count + 1, entry.end
        return count
