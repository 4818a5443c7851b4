"""The trace, laid out in three columns: why, what, and the proof and the build."""

import textwrap
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from fde_engine.rules.trace import Node, Trace

_COLUMNS = (("request", "goal", "constraint", "assumption", "answer"), ("need",), ("check", "milestone"))
_MIDDLE = 1
_SHOWN_UNLINKED = ("goal", "need", "check", "milestone")

# Lengths are in pixels.
_HEADING, _GAP, _LANE = 28, 10, 8
_LINE_HEIGHT, _LETTER_WIDTH, _WIDE_LETTER_WIDTH = 15, 6.6, 12
_FIRST_WIDE_LETTER = "\u2e80"  # Chinese, Japanese and Korean start here.

Link = tuple[str, str]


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
    column = {
        node.id: index for index, kinds in enumerate(_COLUMNS) for node in trace.nodes.values() if node.kind in kinds
    }
    links = [(first, later) for first, later in trace.links if _runs_rightwards(first, later, column)]
    origins = {first for first, _ in links}
    shown = [node for node in trace.nodes.values() if node.id in origins or node.kind in _SHOWN_UNLINKED]
    hops = _hops(links, column)
    lanes = {later: _LANE for _, later in hops if later not in column}

    box_height = 28 + _LINE_HEIGHT * title_lines if title_lines else 24
    stacks = [{node.id: box_height for node in shown if column[node.id] == index} for index in range(len(_COLUMNS))]
    stacks[_MIDDLE] |= lanes
    tallest = max(map(_height, stacks))
    centre = _centres(stacks, hops, tallest)
    column_lefts = [index * (box_width + gutter) for index in range(len(_COLUMNS))]
    left = {id: x for x, stack in zip(column_lefts, stacks, strict=True) for id in stack}

    paths = []
    for first, later in hops:
        path = _curve(left[first] + box_width, centre[first], left[later], centre[later])
        paths.append(f"{path} h{box_width}" if later in lanes else path)
    boxes = [
        Box(node, left[node.id], centre[node.id] - box_height / 2, _wrapped(node.title, box_width, title_lines))
        for node in shown
    ]
    return Diagram(column_lefts[-1] + box_width, _HEADING + tallest, box_width, box_height, column_lefts, boxes, paths)


def _runs_rightwards(first: str, later: str, column: dict[str, int]) -> bool:
    return first in column and later in column and column[first] < column[later]


def _hops(links: list[Link], column: dict[str, int]) -> list[Link]:
    """The links, each between neighbouring columns. Those that leave one box and skip a column share a lane."""
    hops = []
    for first, later in links:
        if column[later] - column[first] == 1:
            hops.append((first, later))
        else:
            lane = f"via {first}"
            hops += [(first, lane), (lane, later)]
    return list(dict.fromkeys(hops))


def _height(stack: dict[str, int]) -> int:
    return sum(height + _GAP for height in stack.values())


def _centres(stacks: list[dict[str, int]], hops: list[Link], tallest: int) -> dict[str, float]:
    """The y of the middle of each box and lane. A stack holds the height of each one in its column.

    To keep crossings few, a column is ordered by where its links come from. What has none goes to the bottom.
    """
    origins = defaultdict(list)
    for first, later in hops:
        origins[later].append(first)
    centre: dict[str, float] = {}

    def pull(id: str) -> float:
        return fmean(centre[origin] for origin in origins[id]) if origins[id] else tallest

    for stack in stacks:
        top = _HEADING + (tallest - _height(stack)) / 2
        for id in sorted(stack, key=pull):
            centre[id] = top + stack[id] / 2
            top += stack[id] + _GAP
    return centre


def _curve(from_x: float, from_y: float, to_x: float, to_y: float) -> str:
    """An SVG path that leaves and arrives level."""
    halfway = (from_x + to_x) / 2
    return f"M{from_x},{from_y} C{halfway},{from_y} {halfway},{to_y} {to_x},{to_y}"


def _wrapped(title: str, box_width: float, most_lines: int) -> list[str]:
    if not most_lines:
        return []
    is_wide = any(letter >= _FIRST_WIDE_LETTER for letter in title)
    letters = int((box_width - 20) / (_WIDE_LETTER_WIDTH if is_wide else _LETTER_WIDTH))
    return textwrap.wrap(title, letters, max_lines=most_lines, placeholder="…")
