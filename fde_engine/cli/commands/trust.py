"""The `trust` command."""

from typing import Annotated

import typer
from typer import Option

from fde_engine.actions.trust import trust
from fde_engine.cli.lines import commands_json, commands_text, labelled, trust_text
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.documents.items import Item
from fde_engine.errors import FdeError
from fde_engine.remedies import Notice
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session.context import Context
from fde_engine.text import printable


def trust_command(
    context: Context, slug: Slug, yes: Annotated[bool, Option("--yes", help="Trust them without asking.")] = False
) -> Output:
    """Show the plan's commands, and allow them to run on this machine."""

    def agrees(commands: list[Item], warnings: list[Notice]) -> bool:
        if yes:
            return True
        question = f"{printable(_untrusted(commands, warnings))}\nTrust them?"
        return context.how == "terminal" and typer.confirm(question, err=True)

    commands, warnings, granted = trust(context, slug, agrees)
    notes = [COMMAND_LINE.notice(warning) for warning in warnings]
    details = {"commands": commands_json(commands), "warnings": notes}
    if not granted:
        raise FdeError("untrusted", _untrusted(commands, warnings), "To allow them, add --yes.", **details)
    lines = [f"{slug}: these commands may run on this machine:", commands_text(commands), *labelled("warning", notes)]
    return Output({"slug": slug, "trusted": True, **details}, "\n".join(lines))


def _untrusted(commands: list[Item], warnings: list[Notice]) -> str:
    return f"The plan's commands are not trusted on this machine:\n{trust_text(commands, warnings)}"
