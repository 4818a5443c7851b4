"""What the list and an engagement's screen share: they follow the store, and say when they cannot."""

from collections.abc import Callable
from typing import Any, TypeVar

from textual.message import Message
from textual.timer import Timer

from fde_engine.console.background import Repeating, ThreadedScreen
from fde_engine.console.contexts import Contexts
from fde_engine.console.status_line import StatusLine
from fde_engine.errors import FdeError
from fde_engine.session.context import Context

T = TypeVar("T")

SLOW_SECONDS = 3
MESSAGE_SECONDS = 15


class Go(Message):
    """Show this engagement in place of the present screen, or the list if the slug is empty."""

    def __init__(self, slug: str) -> None:
        super().__init__()
        self.slug = slug


class FollowingScreen(ThreadedScreen[None]):
    def __init__(self, contexts: Contexts) -> None:
        super().__init__()
        self.contexts = contexts
        self.trouble = StatusLine()  # It stays until the store answers again.
        self.message = StatusLine()
        self._store_work: Repeating[Any] | None = None
        self._message_timer: Timer | None = None

    def follow(self, look: Callable[[], T], show: Callable[[T], object]) -> None:
        self._store_work = Repeating(self, self.contexts.poll_seconds, look, show, self.show_failure)

    def look_now(self) -> None:
        if self._store_work:
            self._store_work.wake()

    def on_mount(self) -> None:
        self.set_interval(1, self._notice_slowness)

    def on_unmount(self) -> None:
        if self._store_work:
            self._store_work.stop()

    def new_context(self) -> Context:
        return self.contexts.new(lambda text: self.soon(lambda: self.say(text)))

    def say(self, text: str) -> None:
        self.message.say(text, "yellow")
        if self._message_timer:
            self._message_timer.stop()
        self._message_timer = self.set_timer(MESSAGE_SECONDS, lambda: self.message.say(""))

    def show_failure(self, error: FdeError) -> None:
        self.trouble.show_error(error)

    def _notice_slowness(self) -> None:
        if self._store_work and self._store_work.busy_seconds > SLOW_SECONDS and not self.trouble.said:
            self.trouble.say("! The store is slow to answer, so this may be out of date.", "yellow")
