"""A line for what has just happened, or for what is wrong. It takes no room while it is empty."""

from textual.widgets import Static

from fde_engine.console.safe_text import safe_text
from fde_engine.errors import FdeError
from fde_engine.render.command_line import COMMAND_LINE


class StatusLine(Static):
    def __init__(self) -> None:
        super().__init__()
        self.said = ""
        self.display = False

    def say(self, text: str, style: str = "") -> None:
        if text != self.said:
            self.said = text
            self.display = bool(text)
            self.update(safe_text(text, style))

    def show_error(self, error: FdeError) -> None:
        self.say(f"! {COMMAND_LINE.error(error)}", "bold red")
