"""How many attempts a task has had, and whether it may have another. A changed task or a new visit starts afresh."""

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import PROPOSALS, Task
from fde_engine.hashing import digest

EXPIRIES_PER_FAILURE = 2  # A lease that ran out says nothing against the task, but handing it round must end too.


def task_hash(engagement: Engagement, task: Task) -> str:
    """A hash that changes when the work that is asked for does."""
    match task.kind:
        case "document" if task == PROPOSALS:
            return digest(engagement.state.source_texts)
        case "document":
            return engagement.text_hash(task.id)
        case "prototype":
            return digest([engagement.item_hash(check) for check in engagement.items("V")])
        case "milestone":
            milestone = engagement.by_id.get(task.id)
            return engagement.item_hash(milestone) if milestone else ""


def attempts_at(engagement: Engagement, task: Task) -> list[Attempt]:
    wanted = (task, task_hash(engagement, task), engagement.state.visit_id)
    return [
        attempt
        for attempt in engagement.state.attempts.values()
        if (attempt.task, attempt.started.task_hash, attempt.started.visit) == wanted
    ]


def failed_attempts(engagement: Engagement, task: Task) -> list[Attempt]:
    return [attempt for attempt in attempts_at(engagement, task) if attempt.outcome == "failed"]


def attempt_number(engagement: Engagement, task: Task) -> int:
    """The number of the attempt that is under way, or comes next. Only failures are counted."""
    return 1 + len(failed_attempts(engagement, task))


def last_failure(engagement: Engagement, task: Task) -> Attempt | None:
    """The latest failed attempt, unless one was accepted after it."""
    judged = [attempt for attempt in attempts_at(engagement, task) if attempt.outcome in ("failed", "accepted")]
    return judged[-1] if judged and judged[-1].outcome == "failed" else None


def is_exhausted(engagement: Engagement, task: Task) -> bool:
    outcomes = [attempt.outcome for attempt in attempts_at(engagement, task) if not attempt.forgiven]
    spent = max(outcomes.count("failed"), outcomes.count("expired") // EXPIRIES_PER_FAILURE)
    return spent >= engagement.local.attempt_cap
