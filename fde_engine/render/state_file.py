"""`engagement.md`, in the reference tool's format. Its frontmatter looks like YAML but is not."""

import re
from typing import NamedTuple

from fde_engine.engagement.engagement import Engagement
from fde_engine.render import markers

SCHEMA = "fulcra.fde.engagement.v1"
_OWNED = ("schema", "slug", "title", "phase", "created_at", "updated_at", "phase_history", "heads")
_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.M | re.S)
# What the reference tool writes under the frontmatter on every move.
_BOILERPLATE = re.compile(r"\A\s*# Engagement: .*\n\s*(State record owned by fde-engine.*\n?)?")


class StateFile(NamedTuple):
    values: dict[str, str]
    history: list[str]
    own: str  # The user's keys and prose.


def parse(text: str) -> StateFile:
    match = _FRONTMATTER.match(text)
    values, history, foreign = {}, [], []
    key = ""
    for line in match[1].split("\n") if match else ():
        if keyed := re.match(r"\s*([\w-]+)\s*:(.*)", line) if line[:1].strip() else None:
            key = keyed[1].lower()
            values[key] = keyed[2].strip()
        elif key == "phase_history" and line.strip().startswith("-"):
            history.append(line.strip()[1:].strip())
        elif line.strip() and key in _OWNED:
            foreign.append(line)
        if key not in _OWNED and line.strip():
            foreign.append(line)
    body = markers.without_block(_BOILERPLATE.sub("", text[match.end() if match else 0 :])).lstrip("\n")
    keys = "".join(f"{line}\n" for line in ("---", *foreign, "---")) if foreign else ""
    return StateFile(values, history, keys + body)


def heads(data: bytes) -> list[str]:
    """The events that the file's writer had seen last. They may be newer than any listing."""
    stamp = re.search(rb"^heads:([ \w-]*)", data, re.M)
    return stamp[1].decode().split() if stamp else []


def render(engagement: Engagement, heads: list[str], own: str) -> str:
    state = engagement.state
    match = _FRONTMATTER.match(own)
    lines = [
        f"schema: {SCHEMA}",
        f"slug: {engagement.slug}",
        f"title: {state.title}",
        f"phase: {engagement.phase}",
        f"created_at: {state.history[0].at}",
        f"updated_at: {state.updated_at}",
        "phase_history:",
        *(f"  - {visit.fact.phase} {visit.at}" for visit in state.history),
        f"heads: {' '.join(heads)}",
    ]
    note = f"This file is a view of fde/journals/{engagement.slug}/. Move with `fde-engine phase`."
    body = markers.with_block(own[match.end() if match else 0 :], f"# Engagement: {state.title}\n\n{note}\n")
    return "\n".join(["---", *lines, f"{match[1] if match else ''}---", "", body])
