"""A trace as text, as a coverage table and as a Mermaid chart."""

import re
from typing import NamedTuple

from fde_engine.rules.trace import ORDER, Node, Trace
from fde_engine.text import one_line

_FILLS = {"good": "#d9f2e1", "bad": "#fbdcdc", "doubtful": "#fdf0cd"}
_TONES = {
    **dict.fromkeys(("passed", "validated", "complete"), "good"),
    **dict.fromkeys(("failed", "killed"), "bad"),
    **dict.fromkeys(("stale", "outdated", "parked", "no verdict"), "doubtful"),
}


class Coverage(NamedTuple):
    need: Node  # Or a request.
    linked: dict[str, list[Node]]  # What it serves, and its checks, milestones and commits, by column.


def tone(status: str) -> str:
    return _TONES.get(status, "")


def coverage(trace: Trace) -> list[Coverage]:
    found = []
    for need in trace.of_kind("need") + trace.of_kind("request"):
        milestones = trace.after(need.id, "milestone")
        commits = [commit for milestone in milestones for commit in trace.after(milestone.id, "commit")]
        linked = {
            "serves": trace.before(need.id, *ORDER),
            "checks": trace.after(need.id, "check"),
            "milestones": milestones,
            "commits": list(dict.fromkeys(commits)),
        }
        found.append(Coverage(need, linked))
    return found


def listed(nodes: list[Node]) -> str:
    return ", ".join(f"{node.id} {node.status}".strip() for node in nodes) or "-"


def text(trace: Trace, subject: str) -> str:
    """One node a line, earliest first, each with what it rests on."""
    lines = []
    for node in trace.nodes.values():
        status = node.detail if node.kind in ("check", "milestone") else node.status
        origins = ", ".join(origin.id for origin in trace.before(node.id, *ORDER))
        mark = "*" if node.id == subject else " "
        line = f"{mark} {node.kind:10} {_named(node.id, node.title)}"
        if status:
            line += f" [{status}]"
        if origins:
            line += f" <- {origins}"
        lines.append(line)
        if node.kind == "answer" and node.detail:
            lines.append(f'{"":13}"{one_line(node.detail)}"')
    return "\n".join(lines)


def mermaid(trace: Trace) -> str:
    """Every character that Mermaid or HTML could act on is written as an entity code."""
    names = {id: f"n{number}" for number, id in enumerate(trace.nodes)}
    lines = ["flowchart LR"]
    for id, node in trace.nodes.items():
        title = node.title if len(node.title) <= 60 else f"{node.title[:59]}…"
        label = _named(id, title)
        if node.status:
            label += f" ({node.status})"
        inert = re.sub(r"[^\w .,:()…-]|_", lambda match: f"#{ord(match[0])};", label)
        style = f":::{tone(node.status)}" if tone(node.status) else ""
        lines.append(f'  {names[id]}["{inert}"]{style}')
    lines += [f"  {names[first]} --> {names[later]}" for first, later in trace.links]
    return "\n".join(lines + [f"  classDef {name} fill:{fill},color:#111" for name, fill in _FILLS.items()])


def _named(id: str, title: str) -> str:
    return f"{id}: {title}" if title else id
