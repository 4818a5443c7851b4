"""The trace, laid out in three columns: why, what, and the proof and the build."""

import textwrap
from statistics import fmean
from typing import NamedTuple

from fde_engine.rules.trace import Node, Trace

_COLUMNS = (("goal", "constraint", "assumption", "answer"), ("need",), ("check", "milestone"))
_HEADING, _GAP, _LANE = 28, 10, 8


class Box(NamedTuple):
    node: Node
    x: float
    y: float
    lines: list[str]


class Diagram(NamedTuple):
    width: float
    height: float
    box_width: float
    box_height: float
    columns: list[float]
    boxes: list[Box]
    paths: list[str]


def lay_out(trace: Trace, box_width: float, gutter: float, title_lines: int) -> Diagram:
    """A link that skips the middle column gets a lane through it, so that it runs behind no box."""
    column = {n.id: index for index, kinds in enumerate(_COLUMNS) for n in trace.nodes.values() if n.kind in kinds}
    links = [(first, later) for first, later in trace.links if column.get(first, 9) < column.get(later, -1)]
    linked = {first for first, _ in links}
    shown = [n for n in trace.nodes.values() if n.id in linked or n.kind in ("goal", "need", "check", "milestone")]
    steps = []
    for first, later in links:
        via = f"via {first}"
        steps += [(first, via), (via, later)] if column[later] - column[first] > 1 else [(first, later)]
    steps = list(dict.fromkeys(steps))
    stacks = [[node.id for node in shown if column[node.id] == index] for index in range(3)]
    stacks[1] += dict.fromkeys(later for _, later in steps if later not in column)

    box_height, xs = 24 + 15 * title_lines + 4 * bool(title_lines), [index * (box_width + gutter) for index in range(3)]
    heights = {id: box_height if id in column else _LANE for stack in stacks for id in stack}
    tallest = max(sum(heights[id] + _GAP for id in stack) for stack in stacks)
    middle: dict[str, float] = {}
    for stack in stacks:
        origins: dict[str, list[float]] = {id: [] for id in stack}
        for first, later in steps:
            origins.get(later, []).append(middle.get(first, 0))
        y = _HEADING + (tallest - sum(heights[id] + _GAP for id in stack)) / 2
        for id in sorted(stack, key=lambda id: fmean(origins[id] or [tallest])):
            middle[id] = y + heights[id] / 2
            y += heights[id] + _GAP

    paths = []
    for first, later in steps:
        left, right = xs[column.get(first, 1)] + box_width, xs[column.get(later, 1)]
        curve = f"M{left},{middle[first]} C{left + gutter / 2},{middle[first]} {right - gutter / 2},{middle[later]}"
        paths.append(f"{curve} {right},{middle[later]}{'' if later in column else f' h{box_width}'}")

    def lines(title: str) -> list[str]:
        letters = int((box_width - 20) / (6.6 if title.isascii() or max(title) < "\u2e80" else 12))
        return textwrap.wrap(title, letters, max_lines=title_lines, placeholder="…") if title_lines else []

    boxes = [Box(n, xs[column[n.id]], middle[n.id] - box_height / 2, lines(n.title)) for n in shown]
    return Diagram(xs[2] + box_width, _HEADING + tallest, box_width, box_height, xs, boxes, paths)
