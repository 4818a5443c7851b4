"""`engagement.md`, in the reference tool's format.

That tool takes all that follows a key's colon as the value, and YAML readers open the file too. So a title is quoted
only where YAML would misread it.
"""

import re
from typing import NamedTuple

from fde_engine.engagement.engagement import Engagement
from fde_engine.remedies import Action
from fde_engine.render import markers
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.text import printable

SCHEMA = "fulcra.fde.engagement.v1"
_OWNED = ("schema", "slug", "title", "phase", "created_at", "updated_at", "phase_history", "heads")
_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.M | re.S)
# What the reference tool writes under the frontmatter on every move.
_BOILERPLATE = re.compile(r"\A\s*# Engagement: .*\n\s*(State record owned by fde-engine.*\n?)?")
_KEY_AND_VALUE = re.compile(r"([\w-]+)\s*:(.*)")
_NOT_PLAIN_YAML = re.compile(
    r"""
      ^$ | ^\s | \s$ | \t                               # Nothing, or space that would be lost.
    | ^[][{},#&*!|>'"%@`] | ^[-?](\s|$)                 # The start of some other structure.
    | :(\s|$) | \s\#                                    # A key, or a comment.
    | ^(y|n|yes|no|on|off|true|false|null|~|=|<<)$      # A word with a meaning of its own.
    | ^[-+]?([\d_.][\d_.:]*(e[-+]?\d+)?|0[box]\w+|\.inf|\.nan)$  # A number.
    | ^\d{4}-\d\d?-\d\d?([t\s]+\d\d?:.*)?$              # A date.
    """,
    re.I | re.X,
)


class StateFile(NamedTuple):
    values: dict[str, str]
    history: list[str]
    own: str  # The user's keys and prose.


def parse(text: str) -> StateFile:
    frontmatter, body = _split(text)
    values, history, own_lines = {}, [], []
    key = ""
    for line in filter(str.strip, frontmatter.split("\n")):
        keyed = _KEY_AND_VALUE.match(line)
        if keyed:
            key = keyed[1].lower()
            values[key] = keyed[2].strip()
        if key == "phase_history" and not keyed and line.strip().startswith("-"):
            history.append(line.strip().removeprefix("-").strip())
        elif key not in _OWNED or not keyed:
            own_lines.append(line)
    if "title" in values:
        values["title"] = _unquoted(values["title"])
    own = markers.without_block(_BOILERPLATE.sub("", body)).lstrip("\n")
    if own_lines:
        own = "\n".join(["---", *own_lines, "---", own])
    return StateFile(values, history, own)


def heads(data: bytes) -> list[str]:
    """The events that the file's writer had seen last. They may be newer than any listing."""
    stamp = re.search(rb"^heads:([ \w-]*)", data, re.M)
    return stamp[1].decode().split() if stamp else []


def render(engagement: Engagement, heads: list[str], own: str) -> str:
    """The whole file, around `own`, which holds the user's keys and prose."""
    state, title = engagement.state, printable(engagement.state.title)
    own_keys, own_prose = _split(own)
    lines = [
        f"schema: {SCHEMA}",
        f"slug: {engagement.slug}",
        f"title: {_quoted(title)}",
        f"phase: {engagement.phase}",
        f"created_at: {state.history[0].at}",
        f"updated_at: {state.updated_at}",
        "phase_history:",
        *(f"  - {visit.fact.phase} {visit.at}" for visit in state.history),
        f"heads: {' '.join(heads)}",
    ]
    keys = printable("\n".join(lines))  # The times may come from a file that another tool wrote.
    move = COMMAND_LINE.reference(Action("advance"))
    note = f"This file is a view of fde/journals/{engagement.slug}/. Move with {move}."
    body = markers.with_block(own_prose, f"# Engagement: {title}\n\n{note}\n")
    return f"---\n{keys}\n{own_keys}---\n\n{body}"


def _split(text: str) -> tuple[str, str]:
    """The lines between the frontmatter's fences, if there are any, and the rest."""
    match = _FRONTMATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def _quoted(title: str) -> str:
    """Single quotes need no backslashes, so the reference tool, which shows them, still shows a readable title."""
    if _NOT_PLAIN_YAML.search(title):
        return "'" + title.replace("'", "''") + "'"
    return title


def _unquoted(value: str) -> str:
    """Only quotes that `_quoted` would have added come off. Any others are part of a title of the reference tool."""
    inner = value[1:-1].replace("''", "'")
    return inner if _quoted(inner) == value else value
