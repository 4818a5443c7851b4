"""Cutting shell text into simple commands, well enough to tell what it starts. Nothing here is ever run."""

import re
from typing import NamedTuple

# The search for the end is bounded, because it is made again for each `<<` that has none, as in `$((1<<2))`.
_HERE_DOCUMENT = re.compile(r"""<<-?[ \t]*['"]?(\w++)['"]?+(.{0,1000}+)\n(?:.*+\n){0,1000}?\t*+\1$""", re.M)
_TOKEN = re.compile(
    r"""
      (?P<comment>\#[^\n]*)
    | (?P<redirection>(?:\d*[<>]+[&|]?|&>>?)[ \t]*(?:"[^"]*"|'[^']*'|[^\s;&|()])*)
    | (?P<operator>\|\||&&|\|&?|;;?|[&()\n])
    | (?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|\$\((?:[^()]|\([^()]*\))*\)|\\.|[^\s;&|()<>])+)
    """,
    re.X | re.S,
)


class SimpleCommand(NamedTuple):
    before: str  # The operator that joins it to the command before, such as `|` or `&&`. Empty for the first.
    words: list[str]  # As they are written, with their quotes. None follow a final `&`.


def simple_commands(text: str) -> list[SimpleCommand]:
    commands = [SimpleCommand("", [])]
    for token in _TOKEN.finditer(_HERE_DOCUMENT.sub(r"\2", text).replace("\\\n", " ")):
        if token["word"] and token["word"] not in ("{", "}"):
            commands[-1].words.append(token["word"])
        elif token["operator"] and token["operator"] not in "()" and commands[-1].words:
            commands.append(SimpleCommand(token["operator"], []))
    return [command for command in commands if command.words or command.before == "&"]


def unquoted(word: str) -> str:
    return re.sub(r"""'([^']*)'|"([^"]*)\"""", lambda quoted: quoted[1] or quoted[2] or "", word)
