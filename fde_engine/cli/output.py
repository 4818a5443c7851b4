"""What commands print. Results go to stdout, and everything else to stderr behind `fde-engine: `."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from fde_engine.progress import Activity, ProgressEvent
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.text import one_line, printable

if TYPE_CHECKING:
    from rich.console import Group
    from rich.status import Status

HEARTBEAT_SECONDS = 30


class Table(NamedTuple):
    """Aligned at a terminal. In a pipe it is the rows alone, with tabs between their cells."""

    headings: list[str]
    rows: list[list[str]]
    footer: str = ""

    def print(self) -> None:
        rows = [[printable(one_line(cell)) for cell in row] for row in self.rows]
        if sys.stdout.isatty():
            self._draw(rows)
        else:
            print("".join("\t".join(row) + "\n" for row in rows), end="")
        _print_text(self.footer)

    def _draw(self, rows: list[list[str]]) -> None:
        from rich import box, console, table

        drawn = table.Table(*self.headings, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for row in rows:
            drawn.add_row(*row)
        for column in drawn.columns:
            column.overflow = "fold"
        console.Console(markup=False, highlight=False, emoji=False).print(drawn)


class Output(NamedTuple):
    """A command's result: `data` for --json, and `text` otherwise."""

    data: object
    text: "str | Table | Group | Iterator[str]"  # A Group is only for a terminal. Pieces are printed as they come.
    exit_code: int = 0

    def print(self, as_json: bool) -> None:
        if as_json:
            print(json.dumps(self.data, indent=2))
        elif isinstance(self.text, str):
            _print_text(self.text)
        elif isinstance(self.text, Table):
            self.text.print()
        elif isinstance(self.text, Iterator):
            for piece in self.text:
                print(printable(piece), end="", flush=True)
        else:
            from rich.console import Console

            Console().print(self.text)


def _print_text(text: str) -> None:
    if text:
        print(printable(text).rstrip("\n"))


def at_terminal() -> bool:
    """Whether a person is there to be asked. A worker never is one, even if it has a terminal."""
    return sys.stdin.isatty() and sys.stderr.isatty() and "FDE_TASK" not in os.environ


def indented(text: str, prefix: str = "  ") -> str:
    """The text with every line but the first indented."""
    return text.replace("\n", f"\n{prefix}")


class _Ticker:
    """How long some work has run, and the last line of its output."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._newest = ""

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def line_after(self, chunk: bytes) -> str:
        lines = chunk[-400:].decode(errors="replace").strip().splitlines()
        if lines:
            self._newest = lines[-1]
        return printable(f"{self.seconds:.0f} s  {self._newest}").rstrip()


class Stderr:
    """The command line's `Progress`."""

    def __init__(self) -> None:
        self._asking = threading.Lock()
        self._spinner: Status | None = None

    def confirm(self, question: str) -> bool:
        from fde_engine.cli.terminal.prompts import choose

        with self._asking:
            if spinner := self._spinner:
                spinner.stop()
            allowed = choose(question, "yes", "no", default="no") == "yes"
            if spinner:
                spinner.start()
            return allowed

    def tell(self, event: ProgressEvent) -> None:
        self.say(COMMAND_LINE.event(event))

    def say(self, message: str) -> None:
        sys.stderr.write(f"fde-engine: {printable(message)}\n")  # In one piece, as several jobs may speak at once.

    @contextmanager
    def working(self, activity: Activity) -> Iterator[Callable[[bytes], None]]:
        self.say(COMMAND_LINE.activity(activity))
        # Only one spinner can run at a time, so the jobs in other threads speak in lines.
        if not sys.stderr.isatty() or threading.current_thread() is not threading.main_thread():
            yield self._heartbeat()
            return
        from rich.console import Console
        from rich.text import Text

        ticker = _Ticker()
        self._spinner = Console(stderr=True).status("")
        try:
            with self._spinner as spinner:
                yield lambda chunk: spinner.update(
                    Text(ticker.line_after(chunk), "dim", no_wrap=True, overflow="ellipsis")
                )
        finally:
            self._spinner = None

    def _heartbeat(self) -> Callable[[bytes], None]:
        ticker = _Ticker()
        due = HEARTBEAT_SECONDS

        def beat(chunk: bytes) -> None:
            nonlocal due
            line = ticker.line_after(chunk)
            if ticker.seconds > due:
                due += HEARTBEAT_SECONDS
                self.say(f"Still at it after {line}")

        return beat
