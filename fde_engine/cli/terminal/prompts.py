"""Showing things to a person, and asking them."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.syntax import Syntax

from fde_engine.text import printable, well_formed

with suppress(ImportError):
    import readline  # Gives input() line editing, and lines of any length.

    readline.parse_and_bind("set enable-bracketed-paste on")  # Pasted lines are then one answer.

console = Console(stderr=True, highlight=False, markup=False, emoji=False)


def show(text: str = "", style: str = "") -> None:
    console.print(printable(text), style=style)


def heading(text: str) -> None:
    show(f"\n{text}", "bold cyan")


def show_source(text: str, language: str) -> None:
    """Show a document as it is written, not rendered, since its hidden comments are approved too."""
    console.print(Syntax(printable(text).rstrip(), language, theme="ansi_dark", word_wrap=True))


def ask(question: str, default: str = "") -> str:
    show(f"{question} [{default}]" if default else question, "bold")
    try:
        typed = input("> ")
    except (KeyboardInterrupt, EOFError):
        show()
        raise KeyboardInterrupt from None
    return well_formed(typed).strip() or default


def insist(question: str) -> str:
    """Ask until something is typed."""
    while True:
        if text := ask(question):
            return text


def choose(question: str, *options: str, default: str = "") -> str:
    """Each option can be given by its first letter. Without a default, Enter alone chooses nothing."""
    menu = ", ".join(f"[{option[0]}]{option[1:]}" for option in options)
    if default:
        menu += f" (Enter: {default})"
    while True:
        typed = ask(f"{question} {menu}").lower() or default
        for option in options:
            if typed and option.startswith(typed):
                return option
        show(f"Type {' or '.join(option[0] for option in options)}.", "yellow")


def edit(path: Path) -> bool:
    """Open a file in the person's editor, and say whether to carry on."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or shutil.which("nano") or shutil.which("vi")
    if not editor or subprocess.run(["/bin/sh", "-c", f'{editor} "$1"', "sh", str(path)]).returncode:
        show(f"No editor finished (set EDITOR to name one). Edit {path} yourself.", "yellow")
        return choose("Then:", "go on", "quit", default="go on") == "go on"
    return True
