"""The `stash` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from fde_engine.actions.stash import list_stash, pull_stash, push_stash
from fde_engine.cli.lines import warn_unused
from fde_engine.cli.output import Output
from fde_engine.session.context import Context


def stash_command(
    context: Context,
    action: Annotated[Literal["push", "pull", "list"], Argument(metavar="push|pull|list", help="What to do.")],
    files: Annotated[list[str] | None, Argument(metavar="FILE", help="To push, or to pull. Default: pull all.")] = None,
    folder: Annotated[Path | None, Option("--dir", metavar="DIR", help="Where to pull to. Default: here.")] = None,
) -> Output:
    """Keep this agent's scripts in the store, across resets of its machine."""
    if folder and action != "pull":
        warn_unused(context, "--dir", "it only says where to pull to")
    if action == "list":
        if files:
            warn_unused(context, "FILE", "the whole stash is listed")
        entries = list_stash(context)
        return Output(entries, "\n".join(f"{entry['name']}\t{entry['size']}" for entry in entries))
    names = push_stash(context, files or ()) if action == "push" else pull_stash(context, files or (), folder or Path())
    return Output({f"{action}ed": names}, f"{action}ed: {', '.join(names) or '(nothing)'}")
