"""What must have passed on the final code before an engagement leaves the build."""

from collections.abc import Collection

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.rules import evidence, rounds


def suites(engagement: Engagement) -> list[Item]:
    return [check for check in engagement.items("V") if check.kind == "suite" and check.command]


def final_checks(engagement: Engagement) -> list[Item]:
    """The suites and the automatic deployment checks. One that has never passed was waived, and stays so.

    A round has no prototype, so the automatic checks that it adds are among them.
    """
    deployment = [check for check in engagement.items("V") if check.kind == "deployment" and check.command]
    passed = [check for check in suites(engagement) + deployment if evidence.last_pass(engagement, check)]
    added = [check for check in rounds.new_checks(engagement) if check.command and check not in passed]
    return rounds.in_play(engagement, passed + added)


def built_milestones(engagement: Engagement) -> list[Item]:
    return [found.item for found in evidence.milestones_in_play(engagement) if found.status in ("passed", "outdated")]


def completes_the_build(engagement: Engagement, ids: Collection[str]) -> bool:
    """Whether every milestone is built once these items pass, so that the code they pass on may be the final code."""
    built = built_milestones(engagement)
    milestones = rounds.in_play(engagement, engagement.items("M"))
    return engagement.reached("build") and all(item in built or item.id in ids for item in milestones)


def unchecked(engagement: Engagement) -> list[Item]:
    """The final checks and built milestones whose own commands have yet to run on this code, after a fresh set-up."""
    if engagement.phase != "build":
        return []
    items = final_checks(engagement) + built_milestones(engagement)
    return [item for item in items if not _was_run_afresh(engagement, item)]


def _was_run_afresh(engagement: Engagement, item: Item) -> bool:
    """Whether it was, whatever came of that. A failure is a blocker of its own."""
    for entry in engagement.state.results.get(item.id, []):
        result = entry.fact
        is_present = result.landed and (result.item_hash, result.tree) == (engagement.item_hash(item), engagement.tree)
        if is_present and not (result.by_suite or result.reused_set_up):
            return True
    return False
