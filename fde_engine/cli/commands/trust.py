"""The `trust` command."""

from typing import Annotated

import typer
from typer import Option

from fde_engine.actions.trust import trust
from fde_engine.cli.lines import TRUST_SCOPE, commands_json, commands_text
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.documents.items import Item
from fde_engine.errors import FdeError
from fde_engine.session.context import Context
from fde_engine.text import printable


def trust_command(
    context: Context, slug: Slug, yes: Annotated[bool, Option("--yes", help="Trust them without asking.")] = False
) -> Output:
    """Show the plan's commands, and allow them to run on this machine."""

    def agrees(commands: list[Item]) -> bool:
        if yes:
            return True
        return context.how == "terminal" and typer.confirm(f"{printable(_untrusted(commands))}\nTrust them?", err=True)

    commands, granted = trust(context, slug, agrees)
    if not granted:
        raise FdeError("untrusted", _untrusted(commands), "To allow them, add --yes.", commands=commands_json(commands))
    text = f"{slug}: these commands may run on this machine:\n{commands_text(commands)}"
    return Output({"slug": slug, "trusted": True, "commands": commands_json(commands)}, text)


def _untrusted(commands: list[Item]) -> str:
    return f"The plan's commands are not trusted on this machine:\n{commands_text(commands)}\n{TRUST_SCOPE}"
