"""The contexts in which the console calls actions. What they tell goes to the screen, never to stderr."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from fde_engine.progress import Activity, ProgressEvent
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session.context import Context


class Contexts:
    def __init__(self, opened: Context) -> None:
        self._opened = opened
        self.poll_seconds = opened.poll_seconds
        self.store_name = opened.store.name

    def new(self, say: Callable[[str], object]) -> Context:
        """It keeps the `how` of the command, so an approval is one at a terminal only if the command was."""
        opened = self._opened
        context = Context(opened.settings, _Told(say), opened.folder, opened.how, opened.guard)
        context.store = opened.store.afresh()
        return context


class _Told:
    """The console's `Progress`."""

    def __init__(self, say: Callable[[str], object]) -> None:
        self._say = say

    def tell(self, event: ProgressEvent) -> None:
        self._say(COMMAND_LINE.event(event))

    def confirm(self, question: str) -> bool:
        return False

    def working(self, activity: Activity) -> AbstractContextManager[Callable[[bytes], None]]:
        return nullcontext(lambda output: None)
