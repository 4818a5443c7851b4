"""What a reader must be told although it may block nothing: failures and warnings."""

from collections.abc import Iterator

from fde_engine.engagement import approvals, evidence, observations, resources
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
    if engagement.phase == "retro":  # Until then it is a blocker.
        found += approvals.lapses(engagement)
    if len(engagement.state.heads) > 1:
        found.append("Work accepted on two machines diverged. `run` merges it and verifies it again.")
    if ungated := [visit.fact.phase for visit in engagement.state.history if visit.fact.ungated]:
        found.append(f"Entered outside the engine, with no gate checked: {', '.join(dict.fromkeys(ungated))}.")
    return found + list(about_data(engagement))


def about_data(engagement: Engagement) -> Iterator[str]:
    """Where the design and the account may not fit, while there is still time to change either."""
    slug, discovery = engagement.slug, engagement.state.discovery
    needs = [need for need in engagement.items("N") if not need.deferred and engagement.phase != "retro"]
    for need in needs:
        twin = resources.duplicate(engagement, need)
        if need.primitive == "custom-data" and not resources.custom_type(engagement, need):
            twin = resources.discovered(engagement, need.data_type or need.name or need.title)
        if twin:
            yield f"{need.id} may duplicate {twin.name} ({twin.id}), which the account has. Consider existing-data."
        if need.primitive in ("existing-data", "custom-data") and not need.data_type:
            yield f"{need.id} names no Data type, so the engine can neither provide nor observe its data."
        elif need.primitive == "existing-data" and not discovery:
            yield f"Nothing shows that the account has the data of {need.id}. Run `fde-engine discover {slug}`."
        elif need.primitive == "existing-data" and discovery:
            for known in filter(None, (resources.discovered(engagement, n) for n in resources.type_names(need))):
                if not known.records:
                    yield f"{need.id} reads {known.name}, which had no data in {discovery.fact.days} day(s)."
    real = [check for check in engagement.items("V") if check.kind == "real-data" and check.command]
    if any(need.data_type for need in needs) and engagement.texts["plan"] and not any(c.reads + c.writes for c in real):
        yield "No real-data check has a Run with Reads or Writes, so the data mode will stay sample."
    for check in engagement.items("V") if needs else ():
        if check.reads + check.writes and check not in real:
            yield f"Reads and Writes of {check.id} are not observed, as it is no real-data check with a Run."
    if engagement.phase in ("prototype", "build") and (lacking := resources.unprovisioned(engagement)):
        yield f"Not yet in the account: {', '.join(r.name for r in lacking)}. Run `fde-engine provision {slug}`."
    if evidence.data_mode(engagement) != "sample":
        unmet = (r for r in evidence.real_data(engagement) if r.observed and observations.mode(r) == "sample")
        yield from map(observations.why_sample, unmet)


def last_words(output: str, limit: int = 200) -> str:
    """The end of some output on one line, which is where a failure usually says why."""
    text = " / ".join(line.strip() for line in output.strip().splitlines()[-3:] if line.strip())
    return text if len(text) <= limit else "..." + text[-limit:]
