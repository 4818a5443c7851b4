"""A round's record in one line, for `status`, `resume` and `trace`."""

from fde_engine.engagement.engagement import Engagement
from fde_engine.rules.round_records import RoundRecord, round_records


def round_lines(engagement: Engagement) -> list[str]:
    """Until there is a request or a delivery, the one round has nothing that the rest of a view does not say."""
    if not (engagement.state.requests or engagement.state.deliveries):
        return []
    return [_line(record) for record in round_records(engagement)]


def _line(record: RoundRecord) -> str:
    name = f"{record.number} ({record.request.fact.id})" if record.request else str(record.number)
    facts = [f"{record.status}: {record.reason}" if record.reason else record.status]
    if record.milestones:
        facts.append(", ".join(record.milestones))
    if record.cost.attempts:
        facts.append(f"cost {record.cost.describe_cost()}")
    if record.delivery:
        facts.append(record.delivery.describe())
    return f"{name} {record.title} [{'; '.join(facts)}]"
