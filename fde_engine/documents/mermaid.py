"""The boxes and arrows of a plain Mermaid flowchart. One that says anything more is not read, so nothing is lost."""

import html
import re
from itertools import product
from typing import NamedTuple

MOST_BOXES = 30
MOST_ARROWS = 60
_MOST_CHARACTERS = 10_000

_OPENING = re.compile(r"(?:flowchart|graph)(?:\s+(?:TB|TD|BT|LR|RL))?")
_ONLY_LOOKS = re.compile(r"(?:style|classDef|class|linkStyle|direction)\s")
_SUBGRAPH = re.compile(r"subgraph (?P<id>[^\[]+?) ?(?:\[(?P<title>.*)\])?")
_STATEMENT = re.compile(r'(?:"[^"\n]*"|#\w+;|[^;\n])+')
_BRACKETS = {"((": "))", "([": "])", "[(": ")]", "[[": "]]", "{{": "}}", "[/": "/]", "[": "]", "(": ")", "{": "}"}
_SHAPES = "|".join(
    rf'{re.escape(opening)}("[^"]*"|[^"\[\]{{}}()]*){re.escape(closing)}' for opening, closing in _BRACKETS.items()
)
_BOX = re.compile(rf"\s*(?P<id>\w+(?:-\w+)*)\s*(?P<shape>{_SHAPES})?(?::::\w+)?\s*")
_ARROW = re.compile(
    r"(?P<line><?(?:-{2,}>|-{3,}|={2,}>|={3,}|-\.+->?))(?![ox]\b)\s*(?:\|(?P<words>[^|]*)\|)?"
    r"|(?P<start>--|==|-\.)\s(?P<inside>.+?)\s(?P<end>-{2,}>|-{3,}|={2,}>|\.->)"
)


class Box(NamedTuple):
    words: str
    is_decision: bool = False
    group: str = ""  # The titles of the subgraphs that it is in.

    @property
    def caption(self) -> str:
        return f"{self.words} ({self.group})" if self.group else self.words


class Arrow(NamedTuple):
    start: str
    end: str
    words: str
    points_forward: bool
    points_back: bool
    is_dotted: bool


class Flowchart(NamedTuple):
    boxes: dict[str, Box]
    arrows: list[Arrow]


def read_flowchart(text: str) -> Flowchart | None:
    if len(text) > _MOST_CHARACTERS:
        return None
    found = _STATEMENT.findall(re.sub(r"(?m)^[ \t]*%%.*", "", text))
    statements = [" ".join(statement.split()) for statement in found if statement.strip()]
    if not statements or not _OPENING.fullmatch(statements[0]):
        return None
    chart = Flowchart({}, [])
    groups: dict[str, str] = {}  # The title of each subgraph, by its id.
    inside: list[str] = []
    for statement in statements[1:]:
        if group := _SUBGRAPH.fullmatch(statement):
            groups[group["id"]] = _plain(group["title"] or group["id"])
            inside.append(groups[group["id"]])
        elif statement == "end" and inside:
            inside.pop()
        elif not _ONLY_LOOKS.match(statement) and not _read_statement(statement, chart, ", ".join(inside)):
            return None
    if groups.keys() & chart.boxes.keys():
        return None  # An arrow meets a whole subgraph.
    has_a_loop_of_one = any(arrow.start == arrow.end for arrow in chart.arrows)
    fits = 0 < len(chart.boxes) <= MOST_BOXES and len(chart.arrows) <= MOST_ARROWS
    return chart if fits and not has_a_loop_of_one else None


def _read_statement(statement: str, chart: Flowchart, group: str) -> bool:
    """Add a chain such as `A & B -->|yes| C --> D` to the chart, and say whether all of it was understood."""
    starts, rest = _read_boxes(statement, chart, group)
    while starts and rest:
        arrow = _ARROW.match(rest)
        if arrow is None:
            return False
        ends, rest = _read_boxes(rest[arrow.end() :], chart, group)
        line = arrow["line"] or arrow["start"] + arrow["end"]
        words = _plain(arrow["words"] or arrow["inside"] or "")
        for start, end in product(dict.fromkeys(starts), dict.fromkeys(ends)):
            chart.arrows.append(Arrow(start, end, words, line.endswith(">"), line.startswith("<"), "." in line))
        starts = ends
    return bool(starts)


def _read_boxes(text: str, chart: Flowchart, group: str) -> tuple[list[str], str]:
    """The ids of the boxes that the text starts with, and the rest of it."""
    ids = []
    while box := _BOX.match(text):
        id, shape = box["id"], box["shape"]
        known = chart.boxes.get(id, Box(id))
        known = known._replace(group=known.group or group)
        if shape:
            words = next(group for group in box.groups()[2:] if group is not None)
            known = known._replace(words=_plain(words), is_decision=shape.startswith("{"))
        chart.boxes[id] = known
        ids.append(id)
        text = text[box.end() :]
        if not text.startswith("&"):
            return ids, text
        text = text[1:]
    return [], text


def _plain(words: str) -> str:
    """Mermaid writes a character as `#quot;` or `#35;`, and breaks a line with `<br>`."""
    words = re.sub(r"<br ?/?>", " ", words.strip().strip('"'))
    return re.sub(r"#(\w+);", lambda found: html.unescape(f"&{'#' if found[1].isdigit() else ''}{found[1]};"), words)
