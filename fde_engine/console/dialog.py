"""Asking the person for a line of text, or for a yes, and then acting on it."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.events import Paste
from textual.widgets import Input, Static

from fde_engine.console.background import ThreadedScreen, call_once
from fde_engine.console.contexts import Contexts
from fde_engine.console.key_line import KeyLine
from fde_engine.console.pager import Pager, lines_of
from fde_engine.console.safe_text import safe_text
from fde_engine.console.status_line import StatusLine
from fde_engine.errors import FdeError
from fde_engine.session.context import Context


class Request(NamedTuple):
    title: str
    about: str
    act: Callable[[Context, str], str]  # It is given what was typed, runs in a thread, and says what it did.
    verb: str
    takes_text: bool = True
    default: str = ""


class _LineInput(Input):
    def on_paste(self, paste: Paste) -> None:
        """Input would keep only the first line of what is pasted."""
        self.replace(safe_text(paste.text).plain, *self.selection)
        paste.prevent_default()
        paste.stop()


class Dialog(ThreadedScreen[str]):
    """It stays open until the action has succeeded, so an error loses nothing that was typed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "leave"),
        Binding("enter", "act"),
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
    ]

    def __init__(self, contexts: Contexts, request: Request) -> None:
        super().__init__()
        self._contexts = contexts
        self._request = request
        self._is_acting = False

    def compose(self) -> ComposeResult:
        request = self._request
        with Vertical():
            yield Static(safe_text(request.title, "bold"))
            yield Pager()
            if request.takes_text:
                yield _LineInput(safe_text(request.default).plain)
            yield StatusLine()
            yield KeyLine(("Enter", request.verb), ("Esc", "back"), ("↑↓", "scroll"))

    def on_mount(self) -> None:
        self.query_one(Pager).show(lines_of(self._request.about))

    def on_input_submitted(self) -> None:
        self.action_act()

    def action_act(self) -> None:
        if self._is_acting:
            return
        self._is_acting = True
        typed = self.query_one(Input).value if self._request.takes_text else ""
        self.query_one(StatusLine).say("Saving...")
        call_once(self, lambda: self._act(typed), self._succeeded, self._failed)

    def action_move(self, rows: int) -> None:
        self.query_one(Pager).move(rows)

    def action_leave(self) -> None:
        self.dismiss("The store had not answered yet, so that may still be recorded." if self._is_acting else "")

    def _act(self, typed: str) -> str:
        warnings: list[str] = []
        outcome = self._request.act(self._contexts.new(warnings.append), typed)
        return " ".join([outcome, *warnings])

    def _succeeded(self, outcome: str) -> None:
        self.dismiss(outcome)

    def _failed(self, error: FdeError) -> None:
        self._is_acting = False
        self.query_one(StatusLine).show_error(error)
