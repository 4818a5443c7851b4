"""The `stash` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from fde_engine.cli.output import Output
from fde_engine.coord import stash
from fde_engine.errors import UsageError
from fde_engine.session.context import Context


def stash_command(
    context: Context,
    action: Annotated[Literal["push", "pull", "list"], Argument(metavar="push|pull|list", help="What to do.")],
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="To push, or to pull. Default: pull all.")
    ] = None,
    folder: Annotated[Path, Option("--dir", metavar="DIR", help="Where to pull to. Default: here.")] = Path(),
) -> Output:
    """Keep this agent's scripts in the store, across resets of its machine."""
    team = context.team()
    if action == "list":
        entries = stash.entries(team)
        return Output(entries, "\n".join(f"{entry['name']}\t{entry['size']}" for entry in entries))
    if action == "push" and not files:
        raise UsageError("There is nothing to push.", "Name the files.")
    if action == "push":
        names = stash.push(team, [Path(file) for file in files or ()], context.allow_secrets)
    else:
        names = stash.pull(team, files or (), folder)
    return Output({f"{action}ed": names}, f"{action}ed: {', '.join(names) or '(nothing)'}")
