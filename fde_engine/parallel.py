"""Making independent calls at once. An executor's threads would hold up the exit after Ctrl-C, so these are daemons."""

import threading
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Shared with nested calls, because only the main thread hears Ctrl-C.
_interrupted: ContextVar[threading.Event] = ContextVar("interrupted")


def each(call: Callable[[T], R], items: Iterable[T], width: int) -> list[R]:
    """Call it for each item, `width` at a time, and return the results in order.

    After a failure no more calls start. Once those under way have ended, the error of the earliest item is raised.
    """
    work = list(items)
    if len(work) < 2:
        return [call(item) for item in work]
    waiting = iter(range(len(work)))
    lock = threading.Lock()
    results: dict[int, R] = {}
    errors: dict[int, BaseException] = {}
    interrupted = _interrupted.get(threading.Event())

    def take() -> int | None:
        with lock:
            if errors or interrupted.is_set():
                return None
            return next(waiting, None)

    def run() -> None:
        _interrupted.set(interrupted)
        while (index := take()) is not None:
            try:
                results[index] = call(work[index])
            except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
                errors[index] = error

    threads = [threading.Thread(target=run, daemon=True) for _ in range(min(width, len(work)))]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    except KeyboardInterrupt:
        interrupted.set()
        raise
    if errors:
        raise errors[min(errors)]
    if interrupted.is_set():
        raise KeyboardInterrupt
    return [results[index] for index in range(len(work))]
