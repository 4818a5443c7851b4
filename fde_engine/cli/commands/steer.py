"""The `steer` command."""

from typing import Annotated

from typer import Argument, Option

from fde_engine.actions import steer as steering
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.errors import UsageError
from fde_engine.session.context import Context


def steer_command(
    context: Context,
    slug: Slug,
    id: Annotated[str, Argument(metavar="ID", help="A milestone, prototype, or a document's name.")],
    text: Annotated[str, Argument(metavar="[TEXT]", help="What its worker should know.")] = "",
    cancel: Annotated[bool, Option("--cancel", help="Stop the task, until it is steered or retried.")] = False,
) -> Output:
    """Give a task's worker a note, or stop that task. Its work is kept, and no attempt is spent."""
    if cancel == bool(text):
        raise UsageError("Give either a note or --cancel.", f'For example: fde-engine steer {slug} {id} "the note"')
    steered = steering.cancel(context, slug, id) if cancel else steering.steer(context, slug, id, text)
    described = steering.describe(steered)
    return Output(described, described["summary"])
