"""The `cost` command."""

from fde_engine.actions.cost import describe_cost
from fde_engine.cli.output import Output, Table
from fde_engine.cli.parameters import Slug
from fde_engine.coord.ledger import Headroom
from fde_engine.rules import cost
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.under_way import UnderWay, under_way
from fde_engine.text import one_line
from fde_engine.workers.routing import team_headroom


def cost_command(context: Context, slug: Slug) -> Output:
    """Show the tokens, cost and time of each attempt, with totals by phase, model and round, and any headroom."""
    session = open_to_read(context, slug)
    state = session.state
    headroom = None if session.offline else team_headroom(context)
    attempts = cost.counted(state)
    unfinished = [one for one in under_way(session) if not one.attempt.submitted]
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
    footer = "\n".join([*map(_under_way_line, unfinished), *map(_headroom_line, headroom or [])])
    table = Table(["", "attempts", "tokens in", "tokens out", "time", "cost"], rows, footer)
    described = describe_cost(state, headroom) | {"under_way": [one.as_json() for one in unfinished]}
    nothing = f"No worker has {'finished' if unfinished else 'made'} an attempt.\n{footer}"
    return Output(described, table if attempts else nothing)


def _under_way_line(one: UnderWay) -> str:
    tokens_in, tokens_out, time, spent = cost.total_of([one.usage]).describe()
    so_far = f"tokens in {tokens_in}, tokens out {tokens_out}, time {time}, cost {spent}"
    return f"Not counted yet: attempt {one.attempt.id} {one.attempt.task}, {one.doing}. So far: {so_far}."


def _headroom_line(window: Headroom) -> str:
    left = f"{window.headroom:,} of {window.cap:,} units ({window.pct:g}%)"
    reason = ", since it met the vendor's limit" if window.throttled else ""
    return f"Headroom of {one_line(window.account)} over {window.window_hours} h: {left}{reason}."
