"""The `archive` command."""

from typing import Annotated

from typer import Option

from fde_engine.actions.archive import archive
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.session.context import Context


def archive_command(
    context: Context, slug: Slug, undo: Annotated[bool, Option("--undo", help="Show it in the list again.")] = False
) -> Output:
    """Hide an engagement from the list. All of it is kept, and every command still works on it."""
    archive(context, slug, undo)
    text = "back in the list" if undo else "archived. `fde-engine list --archived` still shows it."
    return Output({"slug": slug, "archived": not undo}, f"{slug}: {text}")
