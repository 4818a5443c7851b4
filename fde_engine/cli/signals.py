"""Ending long work in good order when the system asks."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def terminating_as_interrupt() -> Iterator[None]:
    """SIGTERM does what Ctrl-C does, so that work which is under way is stored."""
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
