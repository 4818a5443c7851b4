"""Independent calls, at once. The threads are daemons: an executor's would hold up the exit after Ctrl-C."""

import threading
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Shared with nested calls, because only the main thread hears Ctrl-C.
_interrupted: ContextVar[threading.Event] = ContextVar("interrupted")


def each(call: Callable[[T], R], items: Iterable[T], width: int) -> list[R]:
    """Results in order. A failure starts no more calls, and the earliest item's is raised once the rest have ended."""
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
            return None if errors or interrupted.is_set() else next(waiting, None)

    def run() -> None:
        _interrupted.set(interrupted)
        while (index := take()) is not None:
            try:
                results[index] = call(work[index])
            except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
                errors[index] = error

    threads = [threading.Thread(target=run, daemon=True) for _ in work[:width]]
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
