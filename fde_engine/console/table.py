"""A table with one selected row, which is marked so that it shows without colour."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual.events import Click
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

_GAP = 2


class Column(NamedTuple):
    heading: str
    widest: int  # On a screen of 80 columns. It grows with the screen.


class Table(ScrollView, can_focus=False):
    class Moved(Message):
        """Another row is selected."""

    def __init__(self, *columns: Column) -> None:
        super().__init__()
        self._columns = columns
        self._rows: Mapping[str, Sequence[Text]] = {}
        self._needed = [len(column.heading) for column in columns]
        self.selected = ""

    def show(self, rows: Mapping[str, Sequence[Text]], first_choice: str = "") -> None:
        """The selection stays with its key. If that has gone, it goes to `first_choice`, or else the first row."""
        if list(rows.items()) == list(self._rows.items()):
            return
        self._rows = rows
        self._needed = [
            max([len(column.heading), *(cells[index].cell_len for cells in rows.values())])
            for index, column in enumerate(self._columns)
        ]
        if self.virtual_size.height != len(rows) + 1:
            self.virtual_size = Size(0, len(rows) + 1)
            self.refresh(layout=True)
        if self.selected not in rows:
            self.select(first_choice if first_choice in rows else next(iter(rows), ""))
        self.refresh()

    def select(self, key: str) -> None:
        if key != self.selected:
            self.selected = key
            self.post_message(self.Moved())
            self.call_after_refresh(self._bring_into_view)
            self.refresh()

    def move(self, rows: int) -> None:
        if keys := list(self._rows):
            index = keys.index(self.selected) + rows
            self.select(keys[max(0, min(index, len(keys) - 1))])

    def on_resize(self) -> None:
        self._bring_into_view()

    def on_click(self, click: Click) -> None:
        keys, index = list(self._rows), self.scroll_offset.y + click.y - 1
        if click.y and index < len(keys):
            self.select(keys[index])

    def render_line(self, y: int) -> Strip:
        keys, index = list(self._rows), self.scroll_offset.y + y - 1
        if y == 0:
            line = self._headings()
        elif index >= len(keys):
            line = Text()
        elif keys[index] == self.selected:
            line = Text(self._line(">", self._rows[self.selected]).plain, end="")
            line.align("left", self.size.width)
            line.stylize(Style(reverse=True))
        else:
            line = self._line(" ", self._rows[keys[index]])
        strip = Strip(line.render(self.app.console)).adjust_cell_length(self.size.width)
        return strip.apply_style(self.rich_style)

    def _headings(self) -> Text:
        """They end with the number of rows that are out of view."""
        line = self._line(" ", [Text(column.heading, "dim") for column in self._columns])
        hidden = {"↑": self.scroll_offset.y, "↓": self.max_scroll_y - self.scroll_offset.y}
        counts = "".join(f" {arrow}{count}" for arrow, count in hidden.items() if count)
        line.truncate(self.size.width - len(counts))
        return line.append(counts, "bold")

    def _line(self, mark: str, cells: Sequence[Text]) -> Text:
        """The last column takes the room that is left."""
        room = self.size.width
        line = Text(f"{mark} ", end="")
        for column, needed, cell in zip(self._columns, self._needed, cells, strict=True):
            is_last = column is self._columns[-1]
            width = room - line.cell_len if is_last else min(needed, column.widest * room // 80)
            fitted = cell.copy()
            fitted.truncate(max(width, 1), overflow="ellipsis", pad=True)
            line.append_text(fitted)
            if not is_last:
                line.append(" " * _GAP)
        return line

    def _bring_into_view(self) -> None:
        if self.selected in self._rows:
            index = list(self._rows).index(self.selected)
            # The headings stay on top, so a row is in view only if the one above it is too.
            self.scroll_to_region(Region(0, index, 1, 2), animate=False, immediate=True, force=True)
