"""The `stop` command."""

from fde_engine.actions.phase import stop
from fde_engine.cli.lines import moved_output
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Reason, Slug
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


def stop_command(context: Context, slug: Slug, reason: Reason) -> Output:
    """End the work early and go to the retro."""
    moved = stop(context, slug, reason)
    for request in open_to_read(context, slug).state.queue[:1]:
        context.warn(f"{request.id} ({request.title}) still waits, and has the next round unless it is withdrawn.")
    return moved_output(slug, moved)
