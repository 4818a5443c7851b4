"""Reading order from position: columns of prose one after the other, tables by row, a figure beside its label."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

_FIGURE = re.compile(r"[^\w\s]{0,3}\s?\d[\d.,\s]*\S{0,6}")


class Box(NamedTuple):
    """A run of text. `top` is less than `bottom`."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    drawn: int  # Its place in the file's own order.


Cell = list[Box]
Row = list[Cell]  # One cell is a plain line, and none is a break between blocks.
Span = tuple[float, float]


def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text.strip()) is not None


def arrange(boxes: list[Box]) -> list[Row]:
    bands = _groups(boxes, _middle_of_height)
    rows: list[Row] = []
    start = 0
    while start < len(bands):
        end = _end_of_columns(bands, start)
        if end == start:
            rows += [[line] for line in _lines(bands[start])]
        else:
            rows += [[], *_block(bands[start:end]), []]
        start = max(end, start + 1)
    return rows


def _end_of_columns(bands: list[list[Box]], start: int) -> int:
    """The first band, from `start` on, that leaves no gutter open."""
    spans: list[Span] = []
    for index in range(start, len(bands)):
        spans = _merged([*spans, *map(_width, bands[index])])
        if len(spans) < 2:
            return index
    return len(bands)


def _block(bands: list[list[Box]]) -> list[Row]:
    """Bands that share a gutter. They may be columns, a table, or several of these with space between."""
    boxes = [box for band in bands for box in band]
    columns = _groups(boxes, _width)
    if _is_prose(columns) or _is_cards(boxes, columns):
        return [row for column in columns for row in (*arrange(column), [])]
    parts = [list(bands[0])]
    for above, below in pairwise(bands):
        gap = min(box.top for box in below) - max(box.bottom for box in above)
        heights = 2.5 if len(above) > 1 and len(below) > 1 else 1
        if gap > heights * max(box.bottom - box.top for box in above + below):
            parts.append([])
        parts[-1] += below
    if len(parts) > 1:
        return [row for part in parts for row in arrange(part)]
    places = {box: index for index, column in enumerate(columns) for box in column}
    return [[[box for box in line if places[box] == index] for index in range(len(columns))] for line in _lines(boxes)]


def _is_prose(columns: list[list[Box]]) -> bool:
    """Prose is drawn a column at a time, which a table seldom is. If one is, its short cells give it away."""
    in_drawn_order = sorted((box.drawn, index) for index, column in enumerate(columns) for box in column)
    changes = sum(one[1] != other[1] for one, other in pairwise(in_drawn_order))
    if changes > max(len(columns) - 1, len(in_drawn_order) // 10) or max(map(len, columns)) < 2:
        return False
    words = [mean(len(box.text.split()) for box in column) for column in columns]
    has_values = any(mean(is_figure(box.text) or box.text.endswith(":") for box in column) > 0.5 for column in columns)
    return not has_values and (min(words) >= 2 or max(words) >= 6)


def _is_cards(boxes: list[Box], columns: list[list[Box]]) -> bool:
    """One line of figures, each with its label above or below it."""
    figures = [[box for box in column if is_figure(box.text)] for column in columns]
    if any(len(found) != 1 for found in figures) or len(boxes) == len(columns):
        return False
    return len(_lines([found[0] for found in figures])) == 1


def _lines(boxes: list[Box]) -> list[Cell]:
    lines: list[Cell] = []
    for box in sorted(boxes, key=lambda box: box.top + box.bottom):
        if not lines or (box.top + box.bottom) / 2 > lines[-1][0].bottom:
            lines.append([])
        lines[-1].append(box)
    return [sorted(line, key=lambda box: box.left) for line in lines]


def _groups(boxes: list[Box], span_of: Callable[[Box], Span]) -> list[list[Box]]:
    """The boxes whose spans overlap, in order."""
    groups: list[list[Box]] = []
    reach = float("-inf")
    for box in sorted(boxes, key=span_of):
        start, end = span_of(box)
        if start > reach or not groups:
            groups.append([])
        groups[-1].append(box)
        reach = max(reach, end)
    return groups


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def _width(box: Box) -> Span:
    return box.left, box.right


def _middle_of_height(box: Box) -> Span:
    """Lines that are set close overlap a little."""
    margin = (box.bottom - box.top) / 5
    return box.top + margin, box.bottom - margin
