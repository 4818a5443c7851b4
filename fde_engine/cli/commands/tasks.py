"""The `tasks` command."""

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.delegation.tasks import holdings
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


def tasks_command(context: Context, slug: Slug) -> Output:
    """Show who holds what, for how long, and whether they are still present."""
    held = holdings(open_to_read(context, slug))
    lines = [
        f"{h.task}\t{h.agent}\t{h.status}\theld {_minutes(h.held_seconds)}\t{h.presence}"
        + (f"\tlease {_minutes(h.lease_seconds_left)}" if h.lease_seconds_left else "")
        for h in held
    ]
    return Output([holding._asdict() for holding in held], "\n".join(lines))


def _minutes(seconds: int) -> str:
    return f"{seconds} s" if seconds < 120 else f"{seconds // 60} min"
