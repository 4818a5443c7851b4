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
from fde_engine.text import printable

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
        rows = [[printable(" ".join(cell.split())) for cell in row] for row in self.rows]
        if not sys.stdout.isatty():
            print("".join("\t".join(row) + "\n" for row in rows), end="")
            return
        from rich import box, console, table

        drawn = table.Table(*self.headings, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for row in rows:
            drawn.add_row(*row)
        for column in drawn.columns:
            column.overflow = "fold"
        console.Console(markup=False, highlight=False, emoji=False).print(drawn)


class Output(NamedTuple):
    data: object
    text: "str | Table | Group"  # A Group is drawn, and is only for a terminal.
    exit_code: int = 0

    def print(self, as_json: bool) -> None:
        if as_json:
            print(json.dumps(self.data, indent=2))
        elif isinstance(self.text, Table):
            self.text.print()
            Output(None, self.text.footer).print(False)
        elif not isinstance(self.text, str):
            from rich.console import Console

            Console().print(self.text)
        elif self.text:
            print(printable(self.text).rstrip("\n"))


def at_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)) and "FDE_TASK" not in os.environ


def indented(text: str, prefix: str = "  ") -> str:
    return text.replace("\n", f"\n{prefix}")


class Stderr:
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
        started, newest, beats = time.monotonic(), "", 0

        def progress(chunk: bytes) -> str:
            nonlocal newest
            newest = next(reversed(chunk[-400:].decode(errors="replace").strip().splitlines()), newest)
            return printable(f"{time.monotonic() - started:.0f} s  {newest}").rstrip()

        def heartbeat(chunk: bytes) -> None:
            nonlocal beats
            line = progress(chunk)
            if time.monotonic() - started > HEARTBEAT_SECONDS * (beats + 1):
                beats += 1
                self.say(f"Still at it after {line}")

        self.say(COMMAND_LINE.activity(activity))
        if not sys.stderr.isatty() or threading.current_thread() is not threading.main_thread():
            yield heartbeat
            return
        from rich.console import Console
        from rich.text import Text

        self._spinner = Console(stderr=True).status("")
        try:
            with self._spinner as status:
                yield lambda chunk: status.update(Text(progress(chunk), "dim", no_wrap=True, overflow="ellipsis"))
        finally:
            self._spinner = None
