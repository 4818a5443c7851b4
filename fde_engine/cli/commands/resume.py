"""The `resume` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fde_engine.actions.resume import hand_over_text, open_with_bus, take_over
from fde_engine.actions.status import describe_status
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session.context import Context
from fde_engine.session.local_warnings import behind_warnings


def resume_command(
    context: Context,
    slug: Slug,
    checkout: Annotated[Path | None, Option(metavar="DIR", help="Also restore the code and the mirror there.")] = None,
) -> Output:
    """Print the hand-over brief, from which any agent can continue."""
    notes = [take_over(context, slug, checkout)] if checkout else []
    session, bus = open_with_bus(context, slug)
    notes += map(COMMAND_LINE.notice, behind_warnings(session))
    text = hand_over_text(session, bus)
    return Output(describe_status(session) | bus.as_json() | {"brief": text}, "\n\n".join([text, *notes]))
