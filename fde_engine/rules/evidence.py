"""Where each check and milestone stands, judged only by the results that the engine recorded."""

from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import Literal, NamedTuple

from fde_engine.documents.items import Item, id_order
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import PhaseEntered, ResultRecorded
from fde_engine.engagement.state import Entry
from fde_engine.rules import rounds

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
    flagged: bool = False  # Its Accept command passes on the code from before its work too.
    changed: tuple[str, ...] = ()  # The items whose edits made it stale.
    failures_before: int = 0  # How often it failed on the very code that it then passed on.
    only_on_prototype: bool = False  # A check that has not been run on the code that the build has made since.

    def describe(self) -> str:
        if self.changed:
            return f"is stale: {' and '.join(self.changed)} changed since it was last run"
        words = STATUS_WORDS[self.status]
        if self.only_on_prototype:
            words += " on the prototype"
        if self.failures_before:
            words += f", but is unsteady: it failed {self.failures_before} time(s) on the same code"
        return words


def standing(engagement: Engagement, item: Item) -> Standing:
    """Where a check or milestone stands. It has passed only if the engine holds a pass for it as it is now written,
    on the code that there is now."""
    recorded = engagement.state.results.get(item.id, [])
    if not recorded:
        return Standing(item, "pending")
    as_written = [entry for entry in recorded if entry.fact.item_hash == engagement.item_hash(item)]
    if not as_written:
        then, now = recorded[-1].fact.covers, engagement.covers(item)
        return Standing(item, "stale", changed=tuple(id for id in now if id in then and then[id] != now[id]))

    # The latest result on today's code decides. Failing that, one on older code, or on a refused attempt, is shown.
    on_accepted_code = [entry for entry in as_written if entry.fact.landed]
    on_current_code = [entry for entry in on_accepted_code if _is_current(engagement, item, entry.fact)]
    latest = (on_current_code or on_accepted_code or as_written)[-1]
    if not latest.fact.passed:
        return Standing(item, "failed", latest)

    # While two machines' code has diverged, no pass is a pass of the whole.
    is_diverged = len(engagement.state.heads) > 1 and not _left_prototype(engagement, item)
    flagged = any(entry.fact.before_work and entry.fact.passed for entry in on_accepted_code)
    if is_diverged or not on_current_code:
        return Standing(item, "outdated", latest, flagged)
    failures = [entry for entry in as_written if _is_failure_on_same_code(entry.fact, latest.fact)]
    is_old = latest.fact.tree != engagement.tree
    return Standing(item, "passed", latest, flagged, failures_before=len(failures), only_on_prototype=is_old)


def _is_failure_on_same_code(result: ResultRecorded, passed: ResultRecorded) -> bool:
    """A failed set-up step stands under the item with its own command, and says nothing about the item's steadiness."""
    same_command = bool(result.command) and result.command == passed.command
    return not result.passed and not result.before_work and same_command and result.tree == passed.tree


def _is_current(engagement: Engagement, item: Item, result: ResultRecorded) -> bool:
    """Checks judge the prototype, so what the build commits afterwards does not outdate them. A failure counts."""
    left = _left_prototype(engagement, item)
    if result.command and result.workdir != engagement.state.workdir and left is None:
        return False  # In another folder the same words are another command.
    if result.tree == engagement.tree:
        return True
    return left is not None and (result.tree == left.tree or not result.passed)


def _left_prototype(engagement: Engagement, item: Item) -> PhaseEntered | None:
    """For a check, the move that ended the prototype, if the engagement is beyond it."""
    return engagement.state.prototype_exit if item.noun == "check" else None


def checks(engagement: Engagement) -> list[Standing]:
    return [standing(engagement, check) for check in engagement.items("V")]


def milestones(engagement: Engagement) -> list[Standing]:
    """The milestones in build order, or as they are written if they form a cycle."""
    try:
        ordered = build_order(engagement)
    except CycleError:
        ordered = engagement.items("M")
    return [standing(engagement, milestone) for milestone in ordered]


def milestones_in_play(engagement: Engagement) -> list[Standing]:
    """The milestones that the present round answers for."""
    return [found for found in milestones(engagement) if not rounds.is_left_out(engagement, found.item)]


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


def failed_on_this_code(engagement: Engagement, item: Item) -> bool:
    found = standing(engagement, item)
    return found.status == "failed" and found.result is not None and found.result.fact.tree == engagement.tree


def has_ever_passed(engagement: Engagement, id: str) -> bool:
    return any(entry.fact.passed for entry in engagement.state.results.get(id, []))


def has_landed_result(engagement: Engagement, id: str) -> bool:
    """Whether the item was ever run on accepted code, rather than only on attempts that were refused."""
    return any(entry.fact.landed for entry in engagement.state.results.get(id, []))


def built_commit(engagement: Engagement, id: str) -> str | None:
    """The commit that built a milestone as it is now written. Later commits on which it was run again do not count."""
    item = engagement.by_id.get(id)
    if item is None or item.noun != "milestone":
        return None
    for entry in reversed(engagement.state.results.get(id, [])):
        if entry.fact.passed and not entry.fact.rerun and entry.fact.item_hash == engagement.item_hash(item):
            return entry.fact.commit
    return None


def real_data_results(engagement: Engagement) -> list[ResultRecorded]:
    """The results of the real-data checks that stand as passed."""
    passed = (check for check in checks(engagement) if check.item.kind == "real-data" and check.status == "passed")
    return [check.result.fact for check in passed if check.result]


def last_pass(engagement: Engagement, item: Item, since_round: int = 1) -> ResultRecorded | None:
    """The latest pass of the item's present command on accepted code."""
    for entry in reversed(engagement.state.results.get(item.id, [])):
        if (
            entry.fact.passed
            and entry.fact.landed
            and entry.fact.command == item.command
            and entry.round >= since_round
        ):
            return entry.fact
    return None
