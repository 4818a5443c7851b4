"""A row for each task: where it stands, who has it, and what it has taken."""

import time
from datetime import datetime
from typing import NamedTuple

from rich.text import Text

from fde_engine.console.following import Snapshot
from fde_engine.console.safe_text import safe_text
from fde_engine.console.table import Column
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Gate
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import TOPICS, Task
from fde_engine.phases import PHASES, Phase
from fde_engine.render.durations import clock
from fde_engine.rules import approvals, cost, evidence, retries
from fde_engine.rules.next_step import gate_step, ready_tasks
from fde_engine.rules.tasks import all_tasks, unproven_items
from fde_engine.session.under_way import UnderWay

COLUMNS = (
    Column("task", 12),
    Column("state", 11),
    Column("worker", 8),
    Column("time", 8),
    Column("cost", 7),
    Column("title, or latest line", 0),
)
_STAGES = {"set-up": "setting up", "worker": "running", "trial": "testing"}
_GATES: dict[str, Gate] = {"architecture": "architecture", "plan": "plan", "prototype": "verification"}
_TAIL_BYTES = 2000
_TICKETS = {"proposed": "delegated", "active": "claimed"}
DONE = ("passed", "approved", "written")
_STYLES = {
    "green": DONE,
    "cyan": (*_STAGES.values(), *_TICKETS.values(), "elsewhere", "starting"),
    "bold yellow": ("asks", "to approve", "to collect", "blocked"),
    "red": ("failed", "stuck", "rejected", "dead", "expired", "cancelled"),
}


class Row(NamedTuple):
    task: Task
    state: str
    worker: str = ""
    seconds: float | None = None
    cost: float | None = None
    note: str = ""

    def cells(self) -> list[Text]:
        style = next((style for style, states in _STYLES.items() if self.state.startswith(states)), "")
        return [
            safe_text(self.task.id, "bold"),
            safe_text(self.state, style),
            safe_text(self.worker),
            safe_text(clock(self.seconds)),
            safe_text(dollars(self.cost)),
            safe_text(self.note),
        ]


def dollars(amount: float | None) -> str:
    return "" if amount is None else f"${amount:.2f}"


def recorded_rows(engagement: Engagement) -> dict[Task, Row]:
    """What the journal says of the tasks whose phase has come, or that the plan holds."""
    state = engagement.state
    attempts: dict[Task, list[Attempt]] = {}
    for attempt in state.attempts.values():
        attempts.setdefault(attempt.task, []).append(attempt)
    questions = {attempt.task: (id, text) for id, (attempt, text) in state.open_questions.items()}
    ready = ready_tasks(engagement)
    rows = {}
    for task in _tasks_to_show(engagement):
        own = attempts.get(task, [])
        total = cost.total(own)
        worker = _worker_name(own[-1]) if own else ""
        row = Row(task, _standing(engagement, task, task in ready), worker, total.seconds, total.cost)
        row = row._replace(note=engagement.by_id[task.id].title if task.id in engagement.by_id else "")
        if task in questions:
            id, text = questions[task]
            row = row._replace(state=f"asks {id}", note=text)
        elif task in state.cancelled:
            row = row._replace(state="cancelled")
        elif own and row.state not in DONE and retries.is_exhausted(engagement, task):
            row = row._replace(state="stuck")
        rows[task] = row
    return rows


def row_under_way(row: Row, found: UnderWay, snapshot: Snapshot) -> Row:
    """The row of a task whose attempt is open, with what this machine or the bus knows of it."""
    attempt, live = found.attempt, found.state
    if found.liveness == "dead":
        return row._replace(state="dead", note="Its run has ended. `run` takes it up again.")
    if not attempt.submitted:  # Until then the journal holds neither its time nor its cost.
        began = live.began if live else datetime.fromisoformat(attempt.at).timestamp()
        row = row._replace(seconds=(row.seconds or 0) + time.time() - began)
        if live and live.usage.cost is not None:
            row = row._replace(cost=(row.cost or 0) + live.usage.cost)
    if row.state.startswith("asks"):
        return row
    if found.liveness == "live":
        return row._replace(state=_STAGES[live.stage] if live else "starting", note=_last_line(found) or row.note)
    if holding := snapshot.delegated.get(attempt.task.id):
        return row._replace(state=_TICKETS.get(holding.status, holding.status))
    return row._replace(state=found.liveness, worker=attempt.agent)


def _tasks_to_show(engagement: Engagement) -> list[Task]:
    """Those of earlier phases come last. One outside the plan, such as the runbook, shows once it has an attempt."""
    milestones = [Task.from_id(found.item.id) for found in evidence.milestones_in_play(engagement)]
    others = [task for task in all_tasks(engagement) if task.kind != "milestone" and _is_due(engagement, task)]
    tasks = [*others, *milestones]
    for attempt in engagement.state.attempts.values():
        if attempt.task not in tasks and (attempt.task.kind == "document" or not attempt.ended):
            tasks.append(attempt.task)
    present = PHASES.index(engagement.phase)
    return sorted(tasks, key=lambda task: (PHASES.index(_phase_of(task)) - present) % len(PHASES))


def _phase_of(task: Task) -> Phase:
    if task.kind == "document":
        return task.document.phase
    return "prototype" if task.kind == "prototype" else "build"


def _is_due(engagement: Engagement, task: Task) -> bool:
    if task == TOPICS and not engagement.texts["topics"]:
        return False
    return engagement.reached(_phase_of(task))


def _standing(engagement: Engagement, task: Task, is_ready: bool) -> str:
    if gate := _GATES.get(task.id):
        status = approvals.approval(engagement, gate).status
        if status == "current":
            return "approved"
        if status == "rejected":
            return "rejected"
        if gate_step(engagement)[:2] == ("approve", gate):
            return "to approve"
    if task.id in engagement.by_id and evidence.standing(engagement, engagement.by_id[task.id]).status == "passed":
        return "passed"
    if is_ready:
        return "failed" if retries.last_failure(engagement, task) else "ready"
    if task.kind == "document" and gate_step(engagement).task != task:
        return "written" if engagement.texts.get(task.id) or task in engagement.state.authors else "waiting"
    if task.kind == "prototype" and not unproven_items(engagement, task):
        return "passed"
    return "waiting"


def _worker_name(attempt: Attempt) -> str:
    """A command's words would fill the column, and the Details view has them."""
    return "cmd" if attempt.started.worker.startswith("cmd:") else attempt.started.worker.removeprefix("bus:")


def _last_line(found: UnderWay) -> str:
    try:
        size = found.folder.transcript.stat().st_size
    except FileNotFoundError:
        return ""
    text, _ = found.folder.read(max(0, size - _TAIL_BYTES), _TAIL_BYTES)
    return text.rstrip().rpartition("\n")[2]
