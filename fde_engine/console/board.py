"""The top of an engagement's screen, worked out in a thread from a snapshot and from this machine's attempts."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text

from fde_engine.console.following import Snapshot
from fde_engine.console.safe_text import safe_text
from fde_engine.console.task_rows import Row, dollars, recorded_rows, row_under_way
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.tasks import Task
from fde_engine.machine.live_folder import is_running
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.durations import clock
from fde_engine.render.phase_bar import phase_marks
from fde_engine.rules import cost, gates
from fde_engine.rules.next_step import Step, next_step
from fde_engine.session.under_way import under_way
from fde_engine.text import listed

# The steps that a key takes. Any other is worded with its command.
_KEYS = {
    "question": "Press a to answer {}:",
    "approve": "Select {} and press d.",
    "stuck": "Select {} and press r to retry.",
    "cancelled": "Select {} and press r to resume.",
}


class Board(NamedTuple):
    title: Text
    totals: Text
    phases: Text
    next: Text
    rows: dict[str, Row]
    first_choice: str  # The task that most deserves a look.


class BoardMaker:
    def __init__(self, latest: Callable[[], Snapshot]) -> None:
        self._latest = latest
        self._snapshot: Snapshot | None = None
        self._recorded: dict[Task, Row] = {}
        self._step = Step("complete", "")

    def make(self) -> Board:
        snapshot = self._latest()
        session, engagement = snapshot.session, snapshot.session.engagement
        if snapshot is not self._snapshot:
            self._snapshot, self._recorded, self._step = snapshot, recorded_rows(engagement), next_step(engagement)
        rows, open_attempts = dict(self._recorded), under_way(session)
        for found in open_attempts:
            rows[found.attempt.task] = row_under_way(rows[found.attempt.task], found, snapshot)
        is_run_live = is_running(session.memory)
        at_work = [found.attempt.task.id for found in open_attempts if found.liveness != "dead"]
        title = session.slug if session.state.title in ("", session.slug) else f"{session.slug}: {session.state.title}"
        return Board(
            title=safe_text(title, "bold"),
            totals=_totals(engagement, list(rows.values()), is_run_live),
            phases=_phases(engagement),
            next=_next(engagement, self._step, at_work),
            rows={task.id: row for task, row in rows.items()},
            first_choice=_task_of(engagement, self._step),
        )


def _task_of(engagement: Engagement, step: Step) -> str:
    if step.kind == "question":
        return engagement.state.open_questions[step.id][0].task.id
    if step.kind == "approve":
        return "prototype" if step.id == "verification" else step.id
    return step.task.id if step.task else ""


def _totals(engagement: Engagement, rows: list[Row], is_run_live: bool) -> Text:
    """The time and cost of every attempt, with those of earlier rounds and those that are running."""
    shown = {row.task for row in rows}
    earlier = cost.total(attempt for attempt in cost.counted(engagement.state) if attempt.task not in shown)
    seconds = [part for part in (earlier.seconds, *(row.seconds for row in rows)) if part is not None]
    costs = [part for part in (earlier.cost, *(row.cost for row in rows)) if part is not None]
    parts = ["run going on" if is_run_live else "no run here"]
    if seconds:
        parts.append(f"time {clock(sum(seconds))}")
        is_partial = cost.total(cost.counted(engagement.state)).unpriced
        parts.append(f"cost {dollars(sum(costs))}{'+' if is_partial else ''}" if costs else "cost unknown")
    return Text(" · ".join(parts))


def _phases(engagement: Engagement) -> Text:
    marks = phase_marks(engagement, gates.is_complete(engagement))
    return Text("  ").join(Text(f"{mark} {phase}", style) for phase, mark, style in marks)


def _next(engagement: Engagement, step: Step, at_work: list[str]) -> Text:
    worded = COMMAND_LINE.step(engagement, step)
    if step.kind in _KEYS:
        key = safe_text(_KEYS[step.kind].format(_task_of(engagement, step)), "bold yellow")
        said = engagement.state.open_questions[step.id][1] if step.kind == "question" else worded.summary
        return Text(" ").join([key, safe_text(said, "yellow")])
    if at_work and step.actor != "person":
        return safe_text(f"Under way: {listed(at_work)}.")
    return safe_text(str(worded) if step.kind == "complete" else f"Next: {worded}")
