"""All that may wait on a store, a disk or git runs in a thread, so the screen never does.

Textual's own thread workers would hold up the exit until a store that hangs had answered, so these are daemons.
"""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from textual.message import Message
from textual.screen import Screen

from fde_engine.errors import FdeError, io_error

T = TypeVar("T")


class Arrived(Message, bubble=False):
    """A call that a thread wants the screen to make."""

    def __init__(self, call: Callable[[], object]) -> None:
        super().__init__()
        self.call = call


class ThreadedScreen(Screen[T]):
    def on_arrived(self, message: Arrived) -> None:
        if self.app.is_running and self in self.app.screen_stack:  # A screen that is closing has lost its widgets.
            message.call()

    def soon(self, call: Callable[[], object]) -> None:
        """Make the call in the screen's thread. Once the screen has closed, it is dropped."""
        self.post_message(Arrived(call))


def call_once(
    screen: ThreadedScreen[Any],
    work: Callable[[], T],
    done: Callable[[T], object],
    failed: Callable[[FdeError], object],
) -> None:
    """Do the work in a thread, and give the screen its result or its error."""
    threading.Thread(target=lambda: screen.soon(_outcome(work, done, failed)), daemon=True).start()


class Repeating(Generic[T]):
    """Work that is done again and again. It returns None when it has found nothing new."""

    def __init__(
        self,
        screen: ThreadedScreen[Any],
        seconds: float,
        work: Callable[[], T | None],
        done: Callable[[T], object],
        failed: Callable[[FdeError], object],
    ) -> None:
        self._screen = screen
        self._seconds = seconds
        self._once = partial(_outcome, work, partial(self._unless_stopped, done), partial(self._unless_stopped, failed))
        self._woken = threading.Event()
        self._is_stopped = False
        self._began: float | None = None
        threading.Thread(target=self._repeat, daemon=True).start()

    @property
    def busy_seconds(self) -> float:
        """How long the present turn has taken so far."""
        began = self._began
        return time.monotonic() - began if began else 0

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()

    def _repeat(self) -> None:
        while not self._is_stopped:
            self._woken.clear()
            self._began = time.monotonic()
            outcome = self._once()
            self._began = None
            if not self._is_stopped:
                self._screen.soon(outcome)
                self._woken.wait(self._seconds)

    def _unless_stopped(self, call: Callable[[Any], object], value: object) -> None:
        if value is not None and not self._is_stopped:
            call(value)


def _outcome(
    work: Callable[[], T], done: Callable[[T], object], failed: Callable[[FdeError], object]
) -> Callable[[], object]:
    try:
        return partial(done, work())
    except FdeError as error:
        return partial(failed, error)
    except OSError as failure:
        return partial(failed, io_error(failure))
    except Exception as fault:  # noqa: BLE001 - a thread that ended unseen would leave a screen that only looks live
        return partial(_raise, fault)


def _raise(fault: Exception) -> None:
    raise fault
