"""Reading a document whole, and ruling on the version that was read."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from fde_engine.actions.approve import approve, reject
from fde_engine.console.background import ThreadedScreen, call_once
from fde_engine.console.contexts import Contexts
from fde_engine.console.dialog import Dialog, Request
from fde_engine.console.key_line import KeyLine, keys_text
from fde_engine.console.pager import Pager
from fde_engine.console.reading import Reading, read_document
from fde_engine.console.safe_text import safe_text
from fde_engine.console.status_line import StatusLine
from fde_engine.session.context import Context

_TO_READ = (("↑↓ PgUp PgDn", "scroll"), ("Esc", "back"), ("q", "quit"))
_TO_RULE = (("a", "approve"), ("x", "reject"), ("l", "load again"))


class DocumentScreen(ThreadedScreen[str]):
    """It does not follow the store: the text stays as it was loaded, and a ruling names that version."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j,enter", "move(1)"),
        Binding("pageup", "turn_page(-1)"),
        Binding("pagedown,space", "turn_page(1)"),
        Binding("home", "start"),
        Binding("end", "end"),
        Binding("a", "approve"),
        Binding("x", "reject"),
        Binding("l", "load"),
        Binding("escape", "dismiss('')"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, contexts: Contexts, slug: str, name: str) -> None:
        super().__init__()
        self._contexts = contexts
        self._slug = slug
        self._document = name
        self._reading: Reading | None = None
        self._has_reached_end = False
        self._title = Static(id="title")
        self._pager = Pager()
        self._status = StatusLine()
        self._keys = KeyLine(*_TO_READ)

    def compose(self) -> ComposeResult:
        yield from (self._title, self._pager, self._status, self._keys)

    def on_mount(self) -> None:
        self.watch(self._pager, "scroll_y", self._note_position, init=False)
        self.action_load()

    def action_load(self) -> None:
        self._status.say("Reading the store...")
        call_once(
            self, lambda: read_document(self._contexts, self._slug, self._document), self._show, self._status.show_error
        )

    def action_move(self, rows: int) -> None:
        self._pager.move(rows)

    def action_turn_page(self, pages: int) -> None:
        self._pager.turn_page(pages)

    def action_start(self) -> None:
        self._pager.go_to(0)

    def action_end(self) -> None:
        self._pager.go_to_end()

    def action_approve(self) -> None:
        reading = self._reading
        if not (reading and (gate := reading.gate)):
            return
        if not self._has_reached_end:
            self._status.say("There is more below. Read to the end, and then approve.", "yellow")
            return

        def act(context: Context, name: str) -> str:
            granted = approve(context, self._slug, gate, name, seen=reading.code)
            return f"The {gate} is approved by {granted.approval.by}."

        about = f"This approves version {reading.code}, which you have read. Your name, for the record:"
        self._ask(Request(f"Approve the {gate}", about, act, "approve", default=reading.name))

    def action_reject(self) -> None:
        reading = self._reading
        if not (reading and (gate := reading.gate)):
            return

        def act(context: Context, reason: str) -> str:
            reject(context, self._slug, gate, reading.name, reason, seen=reading.code)
            return f"The {gate} is rejected by {reading.name}."

        self._ask(Request(f"Reject the {gate}, as {reading.name}", "What should change?", act, "reject"))

    def _ask(self, request: Request) -> None:
        self.app.push_screen(Dialog(self._contexts, request), self._ruled)

    def _ruled(self, outcome: str | None) -> None:
        if outcome:
            self.dismiss(outcome)

    def _show(self, reading: Reading) -> None:
        self._status.say("")
        self._keys.update(keys_text(*(_TO_RULE if reading.gate else ()), *_TO_READ))
        self._pager.show(reading.lines)
        self._pager.go_to(0)
        self._reading, self._has_reached_end = reading, False
        self.call_after_refresh(self._note_position)

    def _note_position(self) -> None:
        if self._reading is None:
            return
        if self._pager.is_at_end:
            self._has_reached_end = True
            self._status.say("")
        self._title.update(safe_text(f"{self._reading.title} {self._pager.position}", "bold reverse"))
