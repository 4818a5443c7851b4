"""Standard streams that never raise, so that a reader who has gone away cannot stop a command halfway."""

import io
import os
import sys
from typing import Any


class Sink(io.FileIO):
    """An output descriptor that notes why a write failed, and from then on drops what it is given."""

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
        return len(data)


def open_streams() -> Sink:
    """Put sinks under `sys.stdout` and `sys.stderr`, with UTF-8 whatever the locale, and return that of stdout."""
    _fill_closed_descriptors()
    out, err = Sink(1, "w", closefd=False), Sink(2, "w", closefd=False)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)))
    sys.stdout, sys.stderr = _as_text(out), _as_text(err)
    return out


def _fill_closed_descriptors() -> None:
    """A closed standard descriptor would go to the next file that is opened, and output would then land in it."""
    while (lowest_free := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(lowest_free, True)
    os.close(lowest_free)


def _as_text(sink: Sink) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(sink), "utf-8", errors="replace", line_buffering=True)
