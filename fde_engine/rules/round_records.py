"""Each round's record: what was asked, how far it has got, what it built and cost, and its delivery."""

from typing import Literal, NamedTuple

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Requested
from fde_engine.engagement.state import Entry
from fde_engine.rules import cost, deliveries, gates

Status = Literal["complete", "stopped", "under way", "queued", "withdrawn"]


class RoundRecord(NamedTuple):
    number: int
    title: str
    status: Status
    request: Entry[Requested] | None  # The first round of a full engagement has none.
    milestones: list[str]
    cost: cost.Total
    delivery: deliveries.Delivery | None  # Its latest.
    reason: str = ""  # Why it was stopped or withdrawn.


def round_records(engagement: Engagement) -> list[RoundRecord]:
    state = engagement.state
    requests: dict[int, Entry[Requested] | None] = {1: None}
    requests |= {entry.fact.number: entry for entry in state.requests.values()}
    costs = cost.by_round(state)
    delivered = {delivery.entry.round: delivery for delivery in deliveries.deliveries(state)}
    records = []
    for number, request in requests.items():
        status, reason = _status(engagement, number)
        title = request.fact.title if request else state.title
        spent = costs.get(str(number)) or cost.total([])
        built = [item.id for item in engagement.items("M") if round_of(engagement, item) == number]
        records.append(RoundRecord(number, title, status, request, built, spent, delivered.get(number), reason))
    return records


def _status(engagement: Engagement, number: int) -> tuple[Status, str]:
    state = engagement.state
    visits = [visit.fact for visit in state.history if visit.round == number]
    if not visits:
        withdrawal = state.withdrawn.get(f"R{number}")
        return ("withdrawn", withdrawal.fact.reason) if withdrawal else ("queued", "")
    if visits[-1].stopped:
        return "stopped", visits[-1].reason
    return ("complete" if number != state.round or gates.round_is_over(engagement) else "under way"), ""


def round_of(engagement: Engagement, milestone: Item) -> int:
    """The round whose request a milestone delivers, or else the one in which it was first tried, or else the first."""
    if requests := [int(id[1:]) for id in milestone.delivers if id.startswith("R")]:
        return requests[0]
    results = engagement.state.results.get(milestone.id)
    return results[0].round if results else 1
