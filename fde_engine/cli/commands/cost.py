"""The `cost` command."""

from fde_engine.actions.cost import describe_cost
from fde_engine.cli.output import Output, Table
from fde_engine.cli.parameters import Slug
from fde_engine.rules import cost
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


def cost_command(context: Context, slug: Slug) -> Output:
    """Show the tokens, cost and time of each attempt, with totals by phase, model and round."""
    state = open_to_read(context, slug).state
    attempts = cost.counted(state)
    groups = {
        "attempt": {f"{attempt.id} {attempt.task}": cost.total([attempt]) for attempt in attempts},
        "phase": cost.by_phase(state),
        "model": cost.by_model(state),
        "round": cost.by_round(state) if state.requests else {},
        "total": {"": cost.total(attempts)},
    }
    rows = [
        [f"{group} {name}".strip(), str(total.attempts), *total.describe()]
        for group, totals in groups.items()
        for name, total in totals.items()
    ]
    table = Table(["", "attempts", "tokens in", "tokens out", "time", "cost"], rows)
    return Output(describe_cost(state), table if attempts else "No worker has made an attempt.")
