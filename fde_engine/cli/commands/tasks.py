"""The `tasks` command."""

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.delegation.tasks import Holding, holdings
from fde_engine.render.durations import in_seconds_or_minutes
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


def tasks_command(context: Context, slug: Slug) -> Output:
    """Show who holds what, for how long, and whether they are still present."""
    held = holdings(open_to_read(context, slug))
    return Output([holding._asdict() for holding in held], "\n".join(map(_line, held)))


def _line(holding: Holding) -> str:
    held = f"held {in_seconds_or_minutes(holding.held_seconds)}"
    cells = [holding.task, holding.agent, holding.status, held, holding.presence]
    if holding.lease_seconds_left:
        cells.append(f"lease {in_seconds_or_minutes(holding.lease_seconds_left)}")
    if holding.role:
        cells.append(f"role {holding.role} is {holding.role_state}")
    return "\t".join(cells)
