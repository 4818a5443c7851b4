"""Repeating a call whose failure may pass."""

import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar

from fde_engine.errors import Unreachable

R = TypeVar("R")

ATTEMPTS = 5  # The waits between them add up to under two seconds, unless the server asks for more.
LONGEST_WAIT = 15.0
PATIENCE = 20.0  # Seconds from the first failure, after which a failure is final.


class Transient(Unreachable):
    """A failure that may pass. The request may or may not have taken effect."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message, "Check the network, then try again.")
        self.wait = _seconds(retry_after)


def retrying(call: Callable[[], R]) -> R:
    try:
        return call()
    except Transient as error:
        first = error

    import stamina  # Slow to import, and most commands never get here.

    stamina.instrumentation.set_on_retry_hooks([])  # Its default prints a line for every retry.
    for attempt in stamina.retry_context(_backoff, attempts=ATTEMPTS, timeout=PATIENCE, wait_jitter=0.1):
        with attempt:
            if attempt.num == 1:
                raise first  # So that it is counted and waited for like the rest.
            return call()
    raise AssertionError("stamina raises the last failure")


def _backoff(error: BaseException) -> bool | float:
    return isinstance(error, Transient) and (error.wait or True)


def _seconds(retry_after: str) -> float:
    """The wait that a Retry-After header asks for, in seconds or as a date. Zero if it asks for none."""
    try:
        date = parsedate_tz(retry_after)
        asked = mktime_tz(date) - time.time() if date else float(retry_after)
    except (ValueError, OverflowError):
        return 0
    return min(asked, LONGEST_WAIT) if asked > 0 else 0
