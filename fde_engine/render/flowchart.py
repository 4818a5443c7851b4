"""A flowchart as inline SVG. It is drawn from the top down, whatever its author asked for, so that it fits a phone.

Boxes stand in every other row. An arrow has a place of its own in each row that it crosses, so it never runs through a
box, and the first of those places holds its words.
"""

import textwrap
import unicodedata
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from statistics import mean

from markupsafe import escape

from fde_engine.documents.mermaid import Arrow, Flowchart

_CHARACTER_WIDTH = 7.5
_LINE_HEIGHT = 16
_CHARACTERS_IN_A_LINE = 16
_GAP = 14
_ROW_GAP = 20
_FITS_A_PHONE = 520  # A wider chart would be too small to read, so it scrolls instead.


@dataclass
class _Place:
    lines: list[str]
    kind: str  # Its class in the style sheet.
    above: list["_Place"] = field(default_factory=list)
    x: float = 0  # Of its middle.
    top: float = 0
    bottom: float = 0

    @property
    def width(self) -> float:
        return max((_CHARACTER_WIDTH * _columns(line) + 16 for line in self.lines), default=8)

    @property
    def height(self) -> float:
        return _LINE_HEIGHT * len(self.lines) + (0 if self.kind == "words-on-arrow" else 16)


def as_svg(chart: Flowchart) -> str:
    depths = _depths(chart)
    rows: list[list[_Place]] = [[] for _ in range(2 * max(depths.values()) + 1)]
    boxes = {}
    for id, box in chart.boxes.items():
        boxes[id] = _Place(_wrapped(box.caption), "decision" if box.is_decision else "box")
        rows[2 * depths[id]].append(boxes[id])
    routes = []
    for arrow in chart.arrows:
        upper, lower = sorted((arrow.start, arrow.end), key=depths.__getitem__)
        route = [boxes[upper]]
        for row in rows[2 * depths[upper] + 1 : 2 * depths[lower]]:
            route.append(_Place(_wrapped(arrow.words) if len(route) == 1 else [], "words-on-arrow"))
            row.append(route[-1])
        route.append(boxes[lower])
        for above, below in pairwise(route):
            below.above.append(above)
        routes.append((arrow, route, upper == arrow.start))
    width, height = _arrange(rows)
    drawn = [_draw_arrow(*route) for route in routes] + [_draw_place(place) for row in rows for place in row]
    scrolls = ' large" tabindex="0' if width > _FITS_A_PHONE else ""
    return (
        f'<figure class="flowchart{scrolls}"><svg width="{width:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'role="img" aria-label="{escape(_in_words(chart))}">{"".join(drawn)}</svg></figure>\n'
    )


def _depths(chart: Flowchart) -> dict[str, int]:
    """Each box is below those that lead to it. An arrow that would close a loop points upwards."""
    above: dict[str, set[str]] = {id: set() for id in chart.boxes}
    for arrow in chart.arrows:
        above[arrow.end].add(arrow.start)
        try:
            TopologicalSorter(above).prepare()
        except CycleError:
            above[arrow.end].remove(arrow.start)
    depths: dict[str, int] = {}
    for id in TopologicalSorter(above).static_order():
        depths[id] = max((depths[other] + 1 for other in above[id]), default=0)
    return depths


def _arrange(rows: list[list[_Place]]) -> tuple[float, float]:
    """Centre each row, in the order of what stands above it, and give the size of the whole."""
    widths = [sum(place.width + _GAP for place in row) for row in rows]
    width, y = max(widths), 2.0
    for row, row_width in zip(rows, widths, strict=True):
        row.sort(key=lambda place: mean(other.x for other in place.above) if place.above else width)
        x, height = (width - row_width) / 2, max(place.height for place in row)
        for place in row:
            place.x, place.top, place.bottom = x + (place.width + _GAP) / 2, y, y + height
            x += place.width + _GAP
        y += height + _ROW_GAP
    return width, y - _ROW_GAP + 2


def _draw_arrow(arrow: Arrow, route: list[_Place], runs_down: bool) -> str:
    first, *between, last = route
    start, end = _beside(first, between[0]), _beside(last, between[-1])
    stops = [(start, first.bottom, first.bottom), *((place.x, place.top, place.bottom) for place in between)]
    stops.append((end, last.top - 6, last.top))
    path = f"M{start:.0f} {first.bottom:.0f}"
    for (from_x, _, from_y), (x, top, bottom) in pairwise(stops):
        middle = (from_y + top) / 2
        path += f"C{from_x:.0f} {middle:.0f} {x:.0f} {middle:.0f} {x:.0f} {top:.0f}V{bottom:.0f}"
    dashes = ' stroke-dasharray="4 3"' if arrow.is_dotted else ""
    drawn = f'<path d="{path}"{dashes}/>'
    if arrow.points_forward if runs_down else arrow.points_back:
        drawn += _draw_head(end, last.top, -8)
    if arrow.points_back if runs_down else arrow.points_forward:
        drawn += _draw_head(start, first.bottom, 8)
    return drawn


def _beside(box: _Place, other: _Place) -> float:
    """Where an arrow meets a box: towards where it goes, so that two arrows seldom share a point."""
    reach = box.width / 2 - 8
    return box.x + max(-reach, min(reach, (other.x - box.x) / 2))


def _draw_head(x: float, tip: float, length: int) -> str:
    return f'<polygon points="{x:.0f},{tip:.0f} {x - 4:.0f},{tip + length:.0f} {x + 4:.0f},{tip + length:.0f}"/>'


def _draw_place(place: _Place) -> str:
    if not place.lines and place.kind == "words-on-arrow":
        return ""
    left, height = place.x - place.width / 2, place.bottom - place.top
    drawn = f'<rect x="{left:.0f}" y="{place.top:.0f}" width="{place.width:.0f}" height="{height:.0f}" rx="6"/>'
    first = place.top + (height - _LINE_HEIGHT * len(place.lines)) / 2 + 12
    for number, line in enumerate(place.lines):
        y = first + _LINE_HEIGHT * number
        drawn += f'<text x="{place.x:.0f}" y="{y:.0f}" text-anchor="middle">{escape(line)}</text>'
    return f'<g class="{place.kind}">{drawn}</g>'


def _in_words(chart: Flowchart) -> str:
    """For a screen reader."""
    sentences = ["A flowchart."]
    for arrow in chart.arrows:
        words = f" ({arrow.words})" if arrow.words else ""
        sentences.append(f"From {chart.boxes[arrow.start].caption} to {chart.boxes[arrow.end].caption}{words}.")
    joined = {id for arrow in chart.arrows for id in (arrow.start, arrow.end)}
    return " ".join(sentences + [f"{box.caption}." for id, box in chart.boxes.items() if id not in joined])


def _wrapped(words: str) -> list[str]:
    return textwrap.wrap(words, _CHARACTERS_IN_A_LINE)


def _columns(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)
