"""The `add` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from fde_engine.actions import fact_json
from fde_engine.actions.init import add
from fde_engine.cli.lines import source_lines
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Encoding, Idea, Slug
from fde_engine.errors import UsageError
from fde_engine.session.context import Context


def add_command(
    context: Context,
    slug: Slug,
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Decks, folders or other sources.")] = None,
    idea: Idea = None,
    encoding: Encoding = "",
) -> Output:
    """Add source material."""
    if not files and idea is None:
        raise UsageError("There is nothing to add.", "Name a file, or give --idea TEXT.")
    added = add(context, slug, files or (), idea, encoding)
    data = {"slug": slug, "sources": [fact_json(source) for source in added]}
    return Output(data, "\n".join(source_lines(added)) or "Nothing was added: the engagement holds that already.")
