"""The console in this process, on one of the tests' machines, driven by Textual's pilot."""

import asyncio
import os
import time
from contextlib import asynccontextmanager, chdir, contextmanager
from unittest.mock import patch

from textual.events import Paste

from fde_engine.cli.output import Stderr
from fde_engine.console.app import Console
from fde_engine.session.context import Context
from fde_engine.session.secrets_guard import Guard
from fde_engine.settings import load_settings


class Watching:
    def __init__(self, pilot):
        self.pilot = pilot
        self.press = pilot.press

    @property
    def strips(self):
        """What each widget of the top screen draws."""
        widgets = [widget for widget in self.pilot.app.screen.query("*") if widget.is_on_screen]
        leaves = [widget for widget in widgets if not widget.children]
        return [strip for widget in leaves for strip in widget.render_lines(widget.outer_size.region)]

    @property
    def text(self):
        """With single spaces, so that no test rests on a column's width or on where a line wraps."""
        return " ".join(" ".join(strip.text for strip in self.strips).split())

    async def sees(self, *wanted, without=(), seconds=30):
        deadline = time.monotonic() + seconds
        while True:
            text = self.text
            if all(part in text for part in wanted) and not any(part in text for part in without):
                return
            assert time.monotonic() < deadline, "\n".join([f"No {wanted} in:", *(strip.text for strip in self.strips)])
            await asyncio.sleep(0.03)

    async def select(self, task):
        await self.sees(task)
        table = self.pilot.app.screen.query_one("Table")
        for key in ("up", "down"):
            before = None
            while table.selected not in (task, before):
                before = table.selected
                await self.press(key)
        await self.sees(f"> {task}")

    async def enter(self, text):
        """It is pasted, since the pilot takes a while over each key."""
        self.pilot.app.post_message(Paste(text))
        await self.pilot.pause()
        await self.press("enter")


@contextmanager
def command_context(machine, how="terminal", **env):
    with patch.dict(os.environ, machine.env | {"FDE_POLL": "0.05"} | env, clear=True), chdir(machine.folder):
        yield Context(load_settings(), Stderr(), machine.folder, how, Guard(False))


@asynccontextmanager
async def watching(machine, slug="acme", size=(80, 24), **options):
    with command_context(machine, **options) as context:
        async with Console(context, slug).run_test(size=size) as pilot:
            yield Watching(pilot)
