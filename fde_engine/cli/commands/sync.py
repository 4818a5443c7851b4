"""The `sync` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from fde_engine.actions.sync import sync
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.session.context import Context


def sync_command(
    context: Context,
    slug: Slug,
    direction: Annotated[Literal["push", "pull"], Argument(metavar="push|pull", help="To the store, or from it.")],
    folder: Annotated[Path | None, Option("--dir", metavar="DIR", help="The mirror. Default: fde/SLUG.")] = None,
) -> Output:
    """Exchange edits between the mirror and the store, three-way. Exits 1 on a conflict."""
    moved, unchanged, conflicts, skipped = sync(context, slug, direction, folder)
    lines = [f"{direction}ed: {', '.join(moved) or '(nothing)'} (skipped {unchanged} unchanged)"]
    if skipped:
        lines.append(f"left out: {', '.join(skipped)}")
    lines += [f"conflict: {path} holds both edits. Keep what is right, then push." for path in conflicts]
    data = {"slug": slug, f"{direction}ed": moved, "unchanged": unchanged, "conflicts": conflicts, "skipped": skipped}
    return Output(data, "\n".join(lines), 1 if conflicts else 0)
