"""What a reader must be told although it may block nothing: failures and warnings."""

from fde_engine.engagement import evidence
from fde_engine.engagement.attempts import PROTOTYPE, failed_attempts, last_failure, unproven
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.snapshot import Engagement

OFFLINE = "The store is unreachable. This comes from this machine's cache, and may be out of date."
VACUOUS = "passed before any work was done, so it may prove nothing"


def failures(engagement: Engagement) -> list[str]:
    """The checks, milestones and attempts that are failing now."""
    found = {}
    for standing in evidence.checks(engagement) + evidence.milestones(engagement):
        if standing.status == "failed" and standing.result:
            item, result = standing.item, standing.result.fact
            tail = f": {last_words(result.tail)}" if result.tail.strip() else ""
            found[item.id] = f"{item.id} ({item.title}) failed, {evidence.describe(result)}{tail}"
    tasks = [*AUTHORED, PROTOTYPE, *(milestone.id for milestone in engagement.items("M"))]
    for task in tasks:
        attempt = last_failure(engagement, task)
        # Code whose attempts failed may since have been written by hand.
        if attempt and attempt.ended and (task in AUTHORED or unproven(engagement, task)):
            count = len(failed_attempts(engagement, task))
            cause = attempt.ended.detail.strip().split("\n")[0]
            found[f"attempt at {task}"] = f"{task}: {count} failed attempt(s). The last: {cause}"
    return list(found.values())


def warnings(engagement: Engagement) -> list[str]:
    found = [
        f"The Accept command of {milestone.item.id} {VACUOUS}."
        for milestone in evidence.milestones(engagement)
        if milestone.flagged
    ]
    if engagement.local.offline:
        found.insert(0, OFFLINE)
    if lost := engagement.state.lost:
        found.append(f"{len(lost)} part(s) of the journal were lost, and the work went on without them.")
    if engagement.reached("architecture"):
        found += [
            f"{assumption.id} ({assumption.title}) has no verdict for its present wording."
            for assumption in engagement.items("A")
            if not engagement.is_settled(assumption)
        ]
    if len(engagement.state.heads) > 1:
        found.append("Work accepted on two machines diverged. `run` merges it and verifies it again.")
    if ungated := [visit.fact.phase for visit in engagement.state.history if visit.fact.ungated]:
        found.append(f"Entered outside the engine, with no gate checked: {', '.join(dict.fromkeys(ungated))}.")
    return found


def last_words(output: str, limit: int = 200) -> str:
    """The end of some output on one line, which is where a failure usually says why."""
    text = " / ".join(line.strip() for line in output.strip().splitlines()[-3:] if line.strip())
    return text if len(text) <= limit else "..." + text[-limit:]
