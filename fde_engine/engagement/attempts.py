"""Attempts at a task, counted from the journal for each task hash and phase visit."""

from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.evidence import standing
from fde_engine.engagement.hashing import digest
from fde_engine.engagement.items import Item
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.state import Attempt

PROTOTYPE = "prototype"


def task_hash(engagement: Engagement, task: str) -> str:
    """Changes when the work that is asked for does. A task is a document, the prototype or a milestone."""
    if task in AUTHORED:
        return engagement.text_hash(task)
    if task == PROTOTYPE:
        return digest([engagement.item_hash(check) for check in engagement.items("V")])
    return engagement.item_hash(engagement.by_id[task]) if task in engagement.by_id else ""


def unproven(engagement: Engagement, task: str) -> list[Item]:
    """The items of a code task whose commands have not passed."""
    items = engagement.items("V") if task == PROTOTYPE else [m for m in engagement.items("M") if m.id == task]
    return [item for item in items if item.command and standing(engagement, item).status != "passed"]


def attempts_at(engagement: Engagement, task: str) -> list[Attempt]:
    key = (task, task_hash(engagement, task), engagement.state.visit_id)
    attempts = engagement.state.attempts.values()
    return [a for a in attempts if (a.started.task, a.started.task_hash, a.started.visit) == key]


def failed_attempts(engagement: Engagement, task: str) -> list[Attempt]:
    return [a for a in attempts_at(engagement, task) if a.ended and a.ended.outcome == "failed"]


def last_failure(engagement: Engagement, task: str) -> Attempt | None:
    """The latest failed attempt, unless one was accepted after it."""
    judged = [a for a in attempts_at(engagement, task) if a.ended and a.ended.outcome in ("failed", "accepted")]
    return judged[-1] if judged and judged[-1].ended and judged[-1].ended.outcome == "failed" else None


def is_exhausted(engagement: Engagement, task: str) -> bool:
    spent = sum(not attempt.forgiven for attempt in failed_attempts(engagement, task))
    # A lease that ran out says nothing against the task, but handing it round must end too.
    expired = sum(
        bool(a.ended and a.ended.outcome == "expired" and not a.forgiven) for a in attempts_at(engagement, task)
    )
    return max(spent, expired // 2) >= engagement.local.attempt_cap
