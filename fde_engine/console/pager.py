"""A long text that may grow. Only the rows in view are drawn, so its length costs no time."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from fde_engine.console.safe_text import safe_lines, wrapped

MOST_LINES = 150_000


class Line(NamedTuple):
    text: str
    style: str = ""


LEFT_OUT = Line("Earlier lines are left out here.", "dim")


def lines_of(text: str, style: str | Callable[[str], str] = "") -> list[Line]:
    """The only way to make lines from outside text. `style` is that of every line, or gives that of each."""
    if not text:
        return []
    lines = safe_lines(text.removesuffix("\n"))
    return [Line(line, style if isinstance(style, str) else style(line)) for line in lines]


def diff_style(line: str) -> str:
    if line.startswith(("diff ", "+++ ", "--- ")):
        return "bold"
    return {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "")


def markdown_style(line: str) -> str:
    return "bold cyan" if line.startswith("#") else ""


class Pager(ScrollView, can_focus=False):
    def __init__(self) -> None:
        super().__init__()
        self._lines: list[Line] = []
        self._rows: list[Line] = []
        self._width = 0  # That for which the rows were made.
        self._follows = False  # Whether the view stays at the end, when lines come or it loses a row.

    @property
    def is_at_end(self) -> bool:
        return self.scroll_offset.y >= self.max_scroll_y

    @property
    def position(self) -> str:
        """Which rows are in view, or nothing if all are."""
        if not self.max_scroll_y:
            return ""
        last = min(self.scroll_offset.y + self.size.height, len(self._rows))
        return f"{last:,}/{len(self._rows):,}"

    def show(self, lines: Iterable[Line]) -> None:
        """Put other lines in place of the present ones, and stay at the same row."""
        self._lines, self._follows = list(lines), False
        self._wrap_all()

    def append(self, lines: list[Line]) -> None:
        """The view follows new lines unless the reader has scrolled back."""
        follows = self._follows or not self._lines
        self._lines += lines
        if len(self._lines) > MOST_LINES:
            self.show([LEFT_OUT, *self._lines[-MOST_LINES * 2 // 3 :]])
        else:
            self._rows += self._wrap(lines)
            self._fit()
        if follows:
            self.go_to_end()

    def go_to(self, row: int) -> None:
        self.scroll_to(y=row, animate=False, immediate=True, force=True)

    def go_to_end(self) -> None:
        self.go_to(len(self._rows))
        self._follows = True

    def move(self, rows: int) -> None:
        self.go_to(self.scroll_offset.y + rows)

    def turn_page(self, pages: int) -> None:
        self.move(pages * max(1, self.size.height - 1))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._follows = self.is_at_end

    def on_resize(self) -> None:
        follows = self._follows
        if self.scrollable_content_region.width != self._width:
            self._wrap_all()
        if follows:
            self.go_to_end()

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        row = self._rows[index] if index < len(self._rows) else Line("")
        segment = Segment(row.text, self.rich_style + Style.parse(row.style))
        return Strip([segment]).adjust_cell_length(self.size.width, self.rich_style)

    def _wrap_all(self) -> None:
        self._width = self.scrollable_content_region.width
        self._rows = self._wrap(self._lines)
        self._fit()

    def _wrap(self, lines: list[Line]) -> list[Line]:
        width = self._width or self.app.size.width  # A widget has no width until it is laid out.
        rows = []
        for line in lines:
            if len(line.text) <= width and line.text.isascii():
                rows.append(line)
            else:
                rows += [Line(row, line.style) for row in wrapped(line.text, width)]
        return rows

    def _fit(self) -> None:
        self.virtual_size = Size(0, len(self._rows))
        self.go_to(self.scroll_offset.y)
        self.refresh()
