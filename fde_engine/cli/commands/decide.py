"""The `decide` command."""

from typing import Annotated

from typer import Argument

from fde_engine.actions.decide import record_decision
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.session.context import Context


def decide_command(
    context: Context, slug: Slug, text: Annotated[str, Argument(metavar="TEXT", help="What was decided, and why.")]
) -> Output:
    """Record a decision."""
    record_decision(context, slug, text)
    return Output({"slug": slug, "decision": text}, f"{slug}: decision recorded")
