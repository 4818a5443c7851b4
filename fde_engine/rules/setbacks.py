"""What has gone wrong in an engagement and still stands, a line for each: a stop, rejections and failures."""

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Rejected
from fde_engine.rules import approvals, deliveries
from fde_engine.rules.warnings import current_failures
from fde_engine.text import one_line

_LONGEST = 300


def setbacks(engagement: Engagement) -> list[str]:
    state, found = engagement.state, []
    if state.visit.stopped:
        found.append(f"Stopped in {state.visit.source}: {state.visit.reason}")
    for approval in approvals.approvals(engagement):
        fact = approval.ruling.fact if approval.ruling else None
        if approval.status == "rejected" and isinstance(fact, Rejected) and fact.gate == approval.gate:
            found.append(f"{fact.by} rejected the {fact.gate}: {fact.reason}")
    delivery = deliveries.latest(state)
    if delivery and delivery.ruling and delivery.status == "rejected":
        found.append(f"{delivery.ruling.fact.by} rejected the delivery: {delivery.ruling.fact.note}")
    if delivery and delivery.runbook == "failed":
        found.append("A step of the delivery's runbook failed.")
    return [one_line(line)[:_LONGEST] for line in found + current_failures(engagement)]
