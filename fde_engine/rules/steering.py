"""What people have told the workers on a task. A note changes the prompt, and never what the work must pass."""

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import TaskSteered, WorkKept
from fde_engine.engagement.state import Attempt, Entry, State
from fde_engine.engagement.tasks import PROPOSALS, Task
from fde_engine.rules import evidence, retries, reviews
from fde_engine.rules.next_step import gate_step
from fde_engine.rules.tasks import task_named


def steerable_task(engagement: Engagement, typed: str) -> Task:
    return PROPOSALS if typed.lower() == PROPOSALS.id else task_named(engagement, typed)


def is_done(engagement: Engagement, task: Task) -> bool:
    """Whether no worker has the task or is due to get it. One whose turn has not come is not done."""
    state = engagement.state
    held = [*state.open_attempts, *(attempt for attempt, _ in state.open_questions.values())]
    if task in [attempt.task for attempt in held] or gate_step(engagement).task == task or task in state.cancelled:
        return False
    if task.kind == "milestone":
        has_passed = evidence.standing(engagement, engagement.by_id[task.id]).status == "passed"
        return has_passed and not reviews.objections(engagement, task)
    return task in state.authors


def notes_for(state: State, task: Task) -> list[Entry[TaskSteered]]:
    """The notes of this round, oldest first."""
    return [entry for entry in state.steerings.get(task, []) if entry.fact.note and entry.round == state.round]


def unheard(state: State, attempt: Attempt, heard: int = 0) -> list[TaskSteered]:
    """What was said of an attempt's task since it began, or since its worker last heard."""
    return [entry.fact for entry in state.steerings.get(attempt.task, [])[max(heard, attempt.started.steerings) :]]


def kept_for(engagement: Engagement, task: Task) -> WorkKept | None:
    """The unfinished work to start from. An unfinished document would undo any edit that was made since."""
    kept = engagement.state.kept.get(task)
    if kept is None or task.is_code:
        return kept
    began_from = engagement.state.attempts[kept.attempt].started.task_hash
    return kept if began_from == retries.task_hash(engagement, task) else None
