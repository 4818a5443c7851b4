"""Where each check and milestone stands, judged only by the results that the engine recorded."""

from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import Literal, NamedTuple

from fde_engine.engagement import observations
from fde_engine.engagement.events import DataMode, ResultRecorded
from fde_engine.engagement.items import Item, id_order
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.state import Entry

Status = Literal["passed", "failed", "outdated", "stale", "pending"]

STATUS_WORDS: dict[Status, str] = {
    "passed": "passed",
    "failed": "failed",
    "outdated": "passed on earlier code only",
    "stale": "has changed since it was last run",
    "pending": "has no result yet",
}


class Standing(NamedTuple):
    item: Item
    status: Status
    result: Entry[ResultRecorded] | None = None
    flagged: bool = False  # Its Accept command passed before any work was done.
    changed: tuple[str, ...] = ()  # The items whose edits made it stale.

    def describe(self) -> str:
        if self.changed:
            return f"is stale: {' and '.join(self.changed)} changed since it was last run"
        return STATUS_WORDS[self.status]


def standing(engagement: Engagement, item: Item) -> Standing:
    recorded = engagement.state.results.get(item.id, [])
    item_hash = engagement.item_hash(item)
    results = [entry for entry in recorded if entry.fact.item_hash == item_hash]
    if not recorded:
        return Standing(item, "pending")
    if not results:
        then, now = recorded[-1].fact.covers, engagement.covers(item)
        return Standing(item, "stale", changed=tuple(id for id in now if then.get(id, now[id]) != now[id]))
    # Checks judge the prototype. What the build commits afterwards does not outdate them.
    left = engagement.state.prototype_exit if item.id[0] == "V" else None
    trees = (engagement.tree, left.tree) if left else (engagement.tree,)
    landed = [entry for entry in results if entry.fact.landed]
    current = [entry for entry in landed if entry.fact.tree in trees or (left and not entry.fact.passed)]
    result = (current or landed or results)[-1]
    if not result.fact.passed:
        return Standing(item, "failed", result)
    holds = current and (left or len(engagement.state.heads) < 2)
    flagged = any(entry.fact.before_work for entry in landed)
    return Standing(item, "passed" if holds else "outdated", result, flagged)


def checks(engagement: Engagement) -> list[Standing]:
    return [standing(engagement, check) for check in engagement.items("V")]


def milestones(engagement: Engagement) -> list[Standing]:
    """In dependency order, where there is one."""
    try:
        ordered = build_order(engagement)
    except CycleError:
        ordered = engagement.items("M")
    return [standing(engagement, milestone) for milestone in ordered]


def build_order(engagement: Engagement) -> list[Item]:
    known = {milestone.id: milestone for milestone in engagement.items("M")}
    sorter = TopologicalSorter({id: known.keys() & set(known[id].after) for id in known})
    sorter.prepare()
    ordered: list[Item] = []
    ready: list[tuple[object, str]] = []
    while sorter.is_active():
        for id in sorter.get_ready():
            heappush(ready, (id_order(id), id))
        ordered.append(known[heappop(ready)[1]])
        sorter.done(ordered[-1].id)
    return ordered


def has_ever_passed(engagement: Engagement, id: str) -> bool:
    return any(entry.fact.passed for entry in engagement.state.results.get(id, []))


def data_mode(engagement: Engagement) -> DataMode:
    """The most that the engine itself observed during a real-data check that passed."""
    return max(map(observations.mode, real_data(engagement)), key=observations.MODES.index, default="sample")


def real_data(engagement: Engagement) -> list[ResultRecorded]:
    passed = (check for check in checks(engagement) if check.item.kind == "real-data" and check.status == "passed")
    return [check.result.fact for check in passed if check.result]


def describe(result: ResultRecorded) -> str:
    """How a result came about, in a few words."""
    if result.attested_by:
        return f"manual check, attested by {result.attested_by}"
    if result.exit_code == 0 and not (result.passed or result.timed_out):
        return "exit 0, but it ran no test"
    return f"timed out after {result.seconds:.0f} s" if result.timed_out else f"exit {result.exit_code}"
