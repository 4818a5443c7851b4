"""`status` at a terminal. Colour only repeats what the marks and words say, so NO_COLOR loses nothing."""

from collections.abc import Iterable, Iterator
from typing import Any

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from fde_engine.cli.lines import question_lines, under_way_lines
from fde_engine.engagement.engagement import Engagement
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.phase_bar import phase_marks
from fde_engine.render.round_lines import round_lines
from fde_engine.render.trace_formats import tone
from fde_engine.render.wording import WordedStep
from fde_engine.rules import cost, evidence, gates
from fde_engine.text import printable

_STYLES = {"good": "green", "bad": "red", "doubtful": "yellow", "": "dim"}


def dashboard(engagement: Engagement, status: dict[str, Any], step: WordedStep) -> Group:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, lines in _rows(engagement, status, step):
        for position, line in enumerate(lines):
            grid.add_row(label if position == 0 else "", line)
    title = Text(printable(f"{engagement.slug} — {status['title']}"), "bold")
    return Group(title, "", _phase_bar(engagement, status["complete"]), "", grid)


def _rows(engagement: Engagement, status: dict[str, Any], step: WordedStep) -> Iterator[tuple[str, list[Text]]]:
    """Each label with its lines. A label that has none is not shown."""
    yield "phase", _texts([f"{status['phase']} (updated {status['updated_at']})"])
    if status["outcome"] == "stopped":
        yield "outcome", _texts([f"stopped: {engagement.state.visit.reason}"], "yellow")
    yield "rounds", _texts(round_lines(engagement))
    written = [path for path, exists in status["artifacts"].items() if exists]
    yield "documents", _texts([", ".join(written) or "none yet"])
    yield "checks", _marks(evidence.checks(engagement))
    yield "milestones", _marks(evidence.milestones(engagement))
    yield "notes", _bullets(status["notes"])
    if engagement.reached("prototype") and status["checks"] and engagement.uses_primitives:
        yield "data mode", _texts([status["data_mode"]])
    total = cost.total(cost.counted(engagement.state))
    if total.attempts:
        yield "cost", _texts([total.describe_cost()])
    yield "under way", _texts(under_way_lines(status))
    yield "question", _texts(question_lines(status))
    yield "blockers", _bullets(map(COMMAND_LINE.blocker, gates.blockers(engagement)))
    yield "failures", _bullets(status["failures"], "red")
    yield "warnings", _bullets(status["warnings"], "yellow")
    yield "next", _texts([step.summary], "bold")
    if step.command:
        yield "", _texts([step.command], "cyan")


def _texts(lines: Iterable[str], style: str = "") -> list[Text]:
    return [Text(printable(line), style) for line in lines]


def _bullets(things: Iterable[object], style: str = "") -> list[Text]:
    return _texts((f"• {thing}" for thing in things), style)


def _marks(standings: list[evidence.Standing]) -> list[Text]:
    """All on one line. A no-break space keeps each id with its status when the line wraps."""
    marks = [Text(f"{one.item.id}\u00a0{one.status}", _STYLES[tone(one.status)]) for one in standings]
    return [Text("  ").join(marks)] if marks else []


def _phase_bar(engagement: Engagement, complete: bool) -> Text:
    """In a narrow window only the current phase is named."""
    is_wide = Console().width >= 80
    parts = []
    for phase, mark, style in phase_marks(engagement, complete):
        is_named = is_wide or phase == engagement.phase
        parts.append(Text(f"{mark} {phase}" if is_named else mark, style))
    return Text("  " if is_wide else " ").join(parts)
