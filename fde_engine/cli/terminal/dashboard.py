"""`status` at a terminal. Colour only repeats what the marks and words say, so NO_COLOR loses nothing."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from fde_engine.engagement.engagement import Engagement
from fde_engine.phases import PHASES
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.trace_formats import tone
from fde_engine.rules import cost, evidence, gates
from fde_engine.rules.next_step import next_step
from fde_engine.text import printable

_STYLES = {"good": "green", "bad": "red", "doubtful": "yellow", "": "dim"}


def dashboard(engagement: Engagement, status: dict[str, Any]) -> Group:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")

    def add(label: str, lines: Sequence[Text | str], style: str = "") -> None:
        for position, line in enumerate(lines):
            grid.add_row("" if position else label, line if isinstance(line, Text) else Text(printable(line), style))

    add("phase", [f"{status['phase']} (updated {status['updated_at']})"])
    add("outcome", [f"stopped: {engagement.state.visit.reason}"] * (status["outcome"] == "stopped"), "yellow")
    add("documents", [", ".join(path for path, written in status["artifacts"].items() if written) or "none yet"])
    for label, standings in (("checks", evidence.checks(engagement)), ("milestones", evidence.milestones(engagement))):
        marks = [Text(f"{one.item.id}\u00a0{one.status}", _STYLES[tone(one.status)]) for one in standings]
        add(label, [Text("  ").join(marks)] if marks else [])
    if engagement.reached("prototype") and status["checks"] and engagement.uses_primitives:
        add("data mode", [status["data_mode"]])
    total = cost.total(cost.counted(engagement.state))
    add("cost", [total.describe_cost()] * bool(total.attempts))
    add("question", [f"{q['id']}, from {q['from']} about {q['task']}: {q['text']}" for q in status["questions"]])
    add("blockers", [f"• {COMMAND_LINE.blocker(blocker)}" for blocker in gates.blockers(engagement)])
    add("failures", [f"• {line}" for line in status["failures"]], "red")
    add("warnings", [f"• {line}" for line in status["warnings"]], "yellow")
    step = COMMAND_LINE.step(engagement, next_step(engagement))
    add("next", [Text(printable(step.summary), "bold"), *[Text(printable(step.command), "cyan")] * bool(step.command)])
    title = Text(printable(f"{engagement.slug} — {status['title']}"), "bold")
    return Group(title, "", _phase_bar(engagement, status["complete"]), "", grid)


def _phase_bar(engagement: Engagement, complete: bool) -> Text:
    """In a narrow window only the current phase is named."""
    is_wide, parts = Console().width >= 80, []
    for phase in PHASES:
        is_current = phase == engagement.phase and not complete
        mark, style = (
            ("●", "bold cyan") if is_current else ("✓", "green") if engagement.reached(phase) else ("○", "dim")
        )
        parts.append(Text(f"{mark} {phase}" if is_wide or phase == engagement.phase else mark, style))
    return Text("  " if is_wide else " ").join(parts)
