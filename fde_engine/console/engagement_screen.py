"""One engagement: its phases, its tasks, and a view of the task that is selected."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from fde_engine.console import requests
from fde_engine.console.background import Repeating
from fde_engine.console.board import Board, BoardMaker
from fde_engine.console.contexts import Contexts
from fde_engine.console.dialog import Dialog
from fde_engine.console.document_screen import DocumentScreen
from fde_engine.console.following import EngagementFollower, Snapshot
from fde_engine.console.following_screen import FollowingScreen, Go
from fde_engine.console.key_line import KeyLine, keys_text
from fde_engine.console.pager import Pager, lines_of
from fde_engine.console.safe_text import safe_text
from fde_engine.console.table import Table
from fde_engine.console.task_rows import COLUMNS, Row
from fde_engine.console.task_views import VIEWS, Update
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules.warnings import OFFLINE

_BOARD_SECONDS = 0.25
_KEYS = (("a", "answer"), ("d", "read/approve"), ("s", "steer"), ("c", "cancel"), ("r", "retry"))


class EngagementScreen(FollowingScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("left,shift+tab", "change_view(-1)"),
        Binding("right,tab", "change_view(1)"),
        Binding("pageup", "turn_page(-1)"),
        Binding("pagedown,space", "turn_page(1)"),
        Binding("home", "start"),
        Binding("end", "end"),
        Binding("enter", "enlarge"),
        Binding("a", "request('answer')"),
        Binding("s", "request('steer')"),
        Binding("c", "request('cancel')"),
        Binding("r", "request('retry')"),
        Binding("d", "read"),
        Binding("escape", "back"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, contexts: Contexts, slug: str) -> None:
        super().__init__(contexts)
        self._slug = slug
        self._snapshot: Snapshot | None = None
        self._rows: dict[str, Row] = {}
        self._view_name = next(iter(VIEWS))
        self._board_work: Repeating[Board] | None = None
        self._view_work: Repeating[Update] | None = None
        self._title = Static(safe_text(f"{slug}: reading the store..."), id="title")
        self._phases = Static(id="phases")
        self._next = Static(id="next")
        self._table = Table(*COLUMNS)
        self._tabs = Static(id="tabs")
        self._pager = Pager()

    def compose(self) -> ComposeResult:
        yield from (self._title, self._phases, self._next, self._table, self._tabs, self._pager)
        yield from (self.trouble, self.message)
        yield KeyLine(*_KEYS, ("Esc", "back"), ("q", "quit"))

    def on_mount(self) -> None:
        self.follow(EngagementFollower(self.new_context, self._slug).look, self._take)
        self.watch(self._pager, "scroll_y", self._draw_tabs, init=False)

    def on_unmount(self) -> None:
        for work in (self._board_work, self._view_work):
            if work:
                work.stop()

    def on_resize(self) -> None:
        self._draw_tabs()

    def on_table_moved(self) -> None:
        self._open_view()

    def action_move(self, rows: int) -> None:
        if self.has_class("enlarged"):
            self._pager.move(rows)
        else:
            self._table.move(rows)

    def action_change_view(self, step: int) -> None:
        names = list(VIEWS)
        self._view_name = names[(names.index(self._view_name) + step) % len(names)]
        self._open_view()

    def action_turn_page(self, pages: int) -> None:
        self._pager.turn_page(pages)

    def action_start(self) -> None:
        self._pager.go_to(0)

    def action_end(self) -> None:
        self._pager.go_to_end()

    def action_enlarge(self) -> None:
        self.toggle_class("enlarged")
        self._draw_tabs()

    def action_back(self) -> None:
        if self.has_class("enlarged"):
            self.action_enlarge()
        else:
            self.post_message(Go(""))

    def action_request(self, name: str) -> None:
        if row := self._selected():
            try:
                request = requests.BY_NAME[name](self._latest().session, row)
            except FdeError as error:
                self.say(COMMAND_LINE.error(error))
            else:
                self.app.push_screen(Dialog(self.contexts, request), self._acted)

    def action_read(self) -> None:
        if row := self._selected():
            self.app.push_screen(DocumentScreen(self.contexts, self._slug, _document_of(row.task)), self._acted)

    def _acted(self, outcome: str | None) -> None:
        if outcome:
            self.say(outcome)
            self.look_now()

    def _selected(self) -> Row | None:
        return self._rows.get(self._table.selected)

    def _latest(self) -> Snapshot:
        """There are rows, and threads that ask for this, only once there is a snapshot."""
        assert self._snapshot
        return self._snapshot

    def _take(self, snapshot: Snapshot) -> None:
        local = snapshot.session.engagement.local
        trouble = OFFLINE if local.offline else " ".join(local.faults)
        self.trouble.say(f"! {trouble}" if trouble else "", "bold red")
        is_new, self._snapshot = snapshot is not self._snapshot, snapshot
        if self._view_work is None:
            self._open_view()
        if self._board_work is None:
            make = BoardMaker(self._latest).make
            self._board_work = Repeating(self, _BOARD_SECONDS, make, self._draw, self.trouble.show_error)
        for work in (self._board_work, self._view_work):
            if work and is_new:
                work.wake()

    def show_failure(self, error: FdeError) -> None:
        """What was deleted from the store does not stay on the screen."""
        super().show_failure(error)
        if error.code in ("not-found", "deleting"):
            if self._board_work:
                self._board_work.stop()
            self._board_work = None
            self._draw(Board(safe_text(self._slug, "bold"), Text(), Text(), Text(), {}, ""))

    def _draw(self, board: Board) -> None:
        self._title.update(_spread(board.title, board.totals, self.size.width), layout=False)
        self._phases.update(board.phases, layout=False)
        if board.next != self._next.content:
            self._next.update(board.next)
        self._rows = board.rows
        self._table.show({id: row.cells() for id, row in board.rows.items()}, board.first_choice)
        self._draw_tabs()

    def _open_view(self) -> None:
        if self._view_work:
            self._view_work.stop()
        self._pager.show([])
        if row := self._selected():
            view = VIEWS[self._view_name](self._latest, row.task)
            self._view_work = Repeating(self, view.seconds, view.read, self._update_view, self._view_failed)
        self._draw_tabs()

    def _update_view(self, update: Update) -> None:
        if update.how == "replace":
            self._pager.show(update.lines)
        else:
            if update.how == "restart":
                self._pager.show([])
            self._pager.append(update.lines)
        self._draw_tabs()

    def _view_failed(self, error: FdeError) -> None:
        """The view is opened again when the store next answers."""
        self._pager.show(lines_of(COMMAND_LINE.error(error), "red"))
        if self._view_work:
            self._view_work.stop()
        self._view_work = None

    def _draw_tabs(self) -> None:
        tabs = Text.assemble(("↑↓ ", "bold cyan"), safe_text(self._table.selected, "bold"), (" ←→", "bold cyan"))
        for name in VIEWS:
            tabs.append(" ")
            tabs.append(f"[{name}]" if name == self._view_name else name, "bold" if name == self._view_name else "")
        keys = keys_text(("Enter", "shrink" if self.has_class("enlarged") else "enlarge"))
        if position := self._pager.position:
            keys = keys_text(("PgUp/Dn", position)) + Text("  ") + keys
        self._tabs.update(_spread(tabs, keys, self.size.width, "─"), layout=False)


def _document_of(task: Task) -> str:
    """The document that a task writes, or else the record of its results."""
    return {"prototype": "verification", "milestone": "log"}.get(task.kind, task.id)


def _spread(left: Text, right: Text, width: int, filler: str = " ") -> Text:
    """One text at each end of a line. The left one gives way."""
    line = left.copy()
    line.truncate(max(width - right.cell_len - 2, 1), overflow="ellipsis")
    gap = filler * (width - line.cell_len - right.cell_len - 2)
    return Text.assemble(line, (f" {gap} ", "dim"), right, no_wrap=True)
