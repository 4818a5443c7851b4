"""What a person at a terminal is shown before they approve a document, or trust the plan's commands."""

import re

from fde_engine.actions.approve import ShownForApproval
from fde_engine.cli.lines import trust_text
from fde_engine.cli.terminal.prompts import choose, heading, show, show_source
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Gate
from fde_engine.remedies import Notice
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.plan_commands import TRUST_SCOPE, changes_lines, commands_text
from fde_engine.rules import approvals
from fde_engine.rules.platform import consequences_of_approval
from fde_engine.rules.warnings import approval_warnings


def show_for_approval(engagement: Engagement, gate: Gate, shown: ShownForApproval) -> None:
    heading(f"The {gate} needs your approval")
    approval = approvals.approval(engagement, gate)
    if approval.ruling:
        show(f"It was {approval.describe()}", "yellow")
    if shown.changes:
        show_source(shown.changes, "diff")
    elif gate == "verification":
        show_source(re.sub(r"(?m)^<!-- fde-engine:(begin .*|end) -->\n", "", shown.text), "markdown")
    else:
        show_source(shown.text, "markdown")
    if gate == "plan":
        heading("Approving allows these commands on this machine")
        show(f"{commands_text(engagement.commands)}\n{TRUST_SCOPE}")
        for line in changes_lines(approvals.allowed_changes(engagement)):
            show(line, "yellow")
    if approvals.approves_the_design(engagement, gate) and (consequences := consequences_of_approval(engagement)):
        show("\n".join(["", *consequences]))
    for warning in approval_warnings(engagement, gate):
        show(f"warning: {COMMAND_LINE.notice(warning)}", "yellow")


def agrees_to_trust(commands: list[Item], warnings: list[Notice]) -> bool:
    heading("The plan's commands are not trusted on this machine")
    show(trust_text(commands, warnings))
    return choose("Trust them?", "yes", "no") == "yes"
