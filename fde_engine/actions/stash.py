"""`stash`: keeping an agent's own scripts in the store."""

from collections.abc import Sequence
from pathlib import Path

from fde_engine.actions import Json
from fde_engine.coord import stash
from fde_engine.errors import UsageError
from fde_engine.session.context import Context


def list_stash(context: Context) -> list[Json]:
    return stash.entries(context.team())


def push_stash(context: Context, files: Sequence[str]) -> list[str]:
    if not files:
        raise UsageError("There is nothing to push.", "Name the files.")
    return stash.push(context.team(), [Path(file) for file in files], context.guard.check_file)


def pull_stash(context: Context, names: Sequence[str], folder: Path) -> list[str]:
    return stash.pull(context.team(), names, folder)
