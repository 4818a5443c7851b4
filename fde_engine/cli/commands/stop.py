"""The `stop` command."""

from fde_engine.actions.phase import stop
from fde_engine.cli.lines import moved_output
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Reason, Slug
from fde_engine.session.context import Context


def stop_command(context: Context, slug: Slug, reason: Reason) -> Output:
    """End the work early and go to the retro."""
    return moved_output(slug, stop(context, slug, reason))
