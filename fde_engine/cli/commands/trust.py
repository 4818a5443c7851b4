"""The `trust` command."""

from typing import Annotated

import typer
from typer import Option

from fde_engine.actions.trust import trust
from fde_engine.cli.lines import TRUST_SCOPE, commands_json, commands_text
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.errors import FdeError
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.text import printable


def trust_command(
    context: Context, slug: Slug, yes: Annotated[bool, Option("--yes", help="Trust them without asking.")] = False
) -> Output:
    """Show the plan's commands, and allow them to run on this machine."""
    context.require_person("trust")
    session = open_to_read(context, slug)
    commands = session.engagement.commands
    if not commands:
        raise FdeError("nothing-to-run", "The plan has no commands to trust.", f"See `fde-engine next {slug}`.")
    if not (yes or session.engagement.trusted):
        shown = f"The plan's commands are not trusted on this machine:\n{commands_text(commands)}\n{TRUST_SCOPE}"
        if context.how != "terminal" or not typer.confirm(f"{printable(shown)}\nTrust them?", err=True):
            raise FdeError("untrusted", shown, "To allow them, add --yes.", commands=commands_json(commands))
    trust(context, session)
    text = f"{slug}: these commands may run on this machine:\n{commands_text(commands)}"
    return Output({"slug": slug, "trusted": True, "commands": commands_json(commands)}, text)
