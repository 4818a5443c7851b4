"""The `approve` command."""

from typing import Annotated

from typer import Option

from fde_engine.actions import fact_json
from fde_engine.actions.approve import approve
from fde_engine.actions.rule_on_delivery import accept_delivery
from fde_engine.cli.lines import commands_json, labelled
from fde_engine.cli.output import Output, indented
from fde_engine.cli.parameters import By, GateName, Seen, Slug
from fde_engine.errors import required
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.plan_commands import changes_lines, commands_text
from fde_engine.rules.approvals import code_of
from fde_engine.session.context import Context


def approve_command(
    context: Context,
    slug: Slug,
    gate: GateName,
    by: By,
    note: Annotated[str, Option(metavar="TEXT", help="What they said with it.")] = "",
    seen: Seen = None,
) -> Output:
    """Record a person's approval of a document or a delivery. For the plan, this trusts its commands here."""
    if gate == "delivery":
        return _accepted(context, slug, by, note, seen)
    granted = approve(context, slug, gate, by, note, seen)
    approval, commands = granted.approval, granted.commands
    blockers = [COMMAND_LINE.blocker(blocker) for blocker in granted.blockers]
    notes = [COMMAND_LINE.notice(warning) for warning in granted.warnings]
    lines = [f"{slug}: {gate} approved by {approval.by}"]
    if commands:
        lines += ["These commands may now run on this machine:", commands_text(commands)]
    lines += changes_lines(granted.changes)
    lines += [indented(f"blocker: {blocker}") for blocker in blockers]
    lines += labelled("warning", notes)
    data = {
        "slug": slug,
        **fact_json(approval),
        "version": code_of(approval.covers),
        "commands": commands_json(commands),
        "changes": [{"id": id, "paths": paths} for id, paths in granted.changes.items()],
        "warnings": notes,
        "blockers": [blocker.as_json() for blocker in blockers],
    }
    return Output(data, "\n".join(lines))


def _accepted(context: Context, slug: str, by: str, note: str, seen: str | None) -> Output:
    delivery = accept_delivery(context, slug, by, note, "" if seen is None else required(seen, "--seen"))
    return Output({"slug": slug, "gate": "delivery", **delivery.as_json()}, f"{slug}: {delivery.describe()}")
