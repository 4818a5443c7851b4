"""The line that shows the keys."""

from rich.text import Text
from textual.widgets import Static

Key = tuple[str, str]  # What to press, and what it does.


class KeyLine(Static):
    def __init__(self, *keys: Key) -> None:
        super().__init__(keys_text(*keys))


def keys_text(*keys: Key) -> Text:
    return Text("  ").join(Text.assemble((key, "bold cyan"), f"\u00a0{does}") for key, does in keys)
