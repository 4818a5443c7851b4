"""Text for the screen. Textual reads a plain string as markup, so no widget is given one from outside."""

from rich.cells import chop_cells
from rich.text import Text

from fde_engine.text import one_line, printable, well_formed


def safe_lines(text: str) -> list[str]:
    """The lines of a text, in which control characters are spelled out."""
    return printable(well_formed(text)).expandtabs(4).split("\n")


def safe_text(text: str, style: str = "") -> Text:
    """The text as one paragraph."""
    return Text(one_line(printable(well_formed(text))), style, end="")


def wrapped(line: str, width: int) -> list[str]:
    """The rows that a line takes, broken after a space where it has one. No character is left out."""
    rows = []
    start = 0
    while start < len(line):
        row = line[start : start + width]
        if not row.isascii():  # Some characters take two cells.
            row = chop_cells(row, width)[0] or row[0]
        is_last = start + len(row) == len(line)
        if not is_last and (space := row.rfind(" ")) > width // 2:
            row = row[: space + 1]
        rows.append(row)
        start += len(row)
    return rows or [""]
