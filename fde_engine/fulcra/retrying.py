"""Repeating a call whose failure may pass."""

import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar

import stamina

from fde_engine.errors import Unreachable

R = TypeVar("R")

ATTEMPTS = 5  # The waits between them add up to under two seconds, unless the server asks for more.
LONGEST_WAIT = 15.0
PATIENCE = 20.0  # Seconds from the first failure, after which a failure is final. A long upload may fail late.


class Transient(Unreachable):
    """A failure that may pass. The request may or may not have taken effect."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message, "Check the network, then try again.")
        self.wait = _seconds(retry_after)


def retrying(call: Callable[[], R]) -> R:
    failed_at: list[float] = []

    def backoff(error: BaseException) -> bool | float:
        """False gives up, True waits as usual, and a number waits for that many seconds."""
        failed_at.append(time.monotonic())
        if not isinstance(error, Transient) or failed_at[-1] - failed_at[0] >= PATIENCE:
            return False
        return error.wait or True

    stamina.instrumentation.set_on_retry_hooks([])  # Its default prints a line for every retry.
    return stamina.retry(on=backoff, attempts=ATTEMPTS, timeout=None, wait_jitter=0.1)(call)()


def _seconds(retry_after: str) -> float:
    """The wait that a Retry-After header asks for, in seconds or as a date. Zero if it asks for none."""
    try:
        date = parsedate_tz(retry_after)
        asked = mktime_tz(date) - time.time() if date else float(retry_after)
    except (ValueError, OverflowError):
        return 0
    return min(asked, LONGEST_WAIT) if asked > 0 else 0
