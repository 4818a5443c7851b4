"""Every engagement, and who it waits on."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from fde_engine.console.contexts import Contexts
from fde_engine.console.following import ListFollower
from fde_engine.console.following_screen import FollowingScreen, Go
from fde_engine.console.key_line import KeyLine
from fde_engine.console.safe_text import safe_text
from fde_engine.console.status_line import StatusLine
from fde_engine.console.table import Column, Table
from fde_engine.session.views import Card
from fde_engine.text import counted

_COLUMNS = (
    Column("slug", 14),
    Column("phase", 12),
    Column("waiting on", 10),
    Column("to", 24),
    Column("age", 8),
    Column("title", 0),
)


class ListScreen(FollowingScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
        Binding("enter", "open"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, contexts: Contexts, first_choice: str) -> None:
        super().__init__(contexts)
        self._first_choice = first_choice
        self._cards: dict[str, Card] = {}
        self._title = Static(Text("Reading the store..."), id="title")
        self._table = Table(*_COLUMNS)
        self._about = StatusLine()

    def compose(self) -> ComposeResult:
        yield self._title
        yield self._table
        yield self._about
        yield self.trouble
        yield self.message
        yield KeyLine(("↑↓", "select"), ("Enter", "open"), ("q", "quit"))

    def on_mount(self) -> None:
        self.follow(ListFollower(self.new_context).look, self._show)

    def on_table_moved(self) -> None:
        self._describe_selected()

    def action_move(self, rows: int) -> None:
        self._table.move(rows)

    def action_open(self) -> None:
        if slug := self._table.selected:
            self.post_message(Go(slug))

    def _show(self, cards: list[Card]) -> None:
        self.trouble.say("")
        title = f"{counted(len(cards), 'engagement')} in {self.contexts.store_name}"
        self._title.update(safe_text(title, "bold"))
        self._cards = {card.slug: card for card in cards}
        self._table.show({card.slug: _cells(card) for card in cards}, self._first_choice)
        self._describe_selected()

    def _describe_selected(self) -> None:
        """A narrow table cuts its cells short, so the selected engagement is told in full."""
        card = self._cards.get(self._table.selected)
        self._about.say(_in_full(card) if card else "")


def _cells(card: Card) -> list[Text]:
    who = safe_text(card.waiting_on, "bold yellow" if card.waiting_on == "engineer" else "")
    stage = safe_text(card.stage, "green" if card.complete else "")
    return [safe_text(card.slug), stage, who, safe_text(card.waiting_for), safe_text(card.age), safe_text(card.title)]


def _in_full(card: Card) -> str:
    waits = f"waiting on {card.waiting_on} to {card.waiting_for}" if card.waiting_for else card.stage
    return " ".join([f"{card.title or card.slug}: {waits}.", *card.setbacks])
