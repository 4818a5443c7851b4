"""Which items must pass again once a delivery's throw-away files are taken out, and what came of that."""

from fde_engine.documents.catalog import THROW_AWAY
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Rechecked
from fde_engine.rules import evidence, final_code, waiting


def items_to_recheck(engagement: Engagement) -> list[Item]:
    """The milestones, suites and deployment checks that stand as passed. A check that runs a spike needs it."""
    shared = waiting.shared(engagement)
    checks = [one for one in final_code.final_checks(shared) if one.kind == "suite" or THROW_AWAY not in one.command]
    return [item for item in shared.items("M") + checks if evidence.standing(shared, item).status == "passed"]


def rechecks(engagement: Engagement, tree: str) -> dict[Item, Rechecked | None]:
    found = {
        item: engagement.state.rechecks.get((tree, engagement.item_hash(item))) for item in items_to_recheck(engagement)
    }
    return {item: entry.fact if entry else None for item, entry in found.items()}
