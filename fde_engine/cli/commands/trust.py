"""The `trust` command."""

from typing import Annotated

import typer
from typer import Option

from fde_engine.actions.trust import trust, trust_runbook
from fde_engine.cli.lines import commands_json, labelled, runbook_trust_text, trust_text
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.documents.items import Item
from fde_engine.documents.runbook import Runbook
from fde_engine.errors import FdeError
from fde_engine.remedies import Notice
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.plan_commands import commands_text
from fde_engine.session.context import Context
from fde_engine.text import printable


def trust_command(
    context: Context,
    slug: Slug,
    yes: Annotated[bool, Option("--yes", help="Trust them without asking.")] = False,
    runbook: Annotated[bool, Option("--runbook", help="The runbook's commands, and not the plan's.")] = False,
) -> Output:
    """Show the plan's commands, and allow them to run on this machine."""

    def agrees(text: str) -> bool:
        return yes or (context.how == "terminal" and typer.confirm(f"{printable(text)}\nTrust them?", err=True))

    if runbook:
        return _runbook_output(slug, *trust_runbook(context, slug, lambda found: agrees(_untrusted_runbook(found))))
    commands, warnings, granted = trust(context, slug, lambda *found: agrees(_untrusted(*found)))
    notes = [COMMAND_LINE.notice(warning) for warning in warnings]
    details = {"commands": commands_json(commands), "warnings": notes}
    if not granted:
        raise FdeError("untrusted", _untrusted(commands, warnings), "To allow them, add --yes.", **details)
    lines = [f"{slug}: these commands may run on this machine:", commands_text(commands), *labelled("warning", notes)]
    return Output({"slug": slug, "trusted": True, **details}, "\n".join(lines))


def _untrusted(commands: list[Item], warnings: list[Notice]) -> str:
    return f"The plan's commands are not trusted on this machine:\n{trust_text(commands, warnings)}"


def _runbook_output(slug: str, runbook: Runbook, granted: bool) -> Output:
    commands = [{"id": step.section, "command": step.command} for step in runbook.runnable]
    if not granted:
        raise FdeError("untrusted", _untrusted_runbook(runbook), "To allow them, add --yes.", commands=commands)
    text = f"{slug}: these commands may run on this machine:\n{runbook_trust_text(runbook)}"
    return Output({"slug": slug, "trusted": True, "commands": commands, "warnings": []}, text)


def _untrusted_runbook(runbook: Runbook) -> str:
    return f"The runbook's commands are not trusted on this machine:\n{runbook_trust_text(runbook)}"
