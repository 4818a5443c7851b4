"""The `copy` command."""

from typing import Annotated

from typer import Option

from fde_engine.actions.copy import copy
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.session.context import Context


def copy_command(
    context: Context, slug: Slug, to: Annotated[str, Option(metavar="STORE", help="Any that --store takes.")]
) -> Output:
    """Copy an engagement to another store. Repeating it brings over what is new."""
    copied = copy(context, slug, to)
    return Output({"slug": slug, **copied._asdict()}, f"{slug}: copied {copied.events} event(s) to {copied.to}")
