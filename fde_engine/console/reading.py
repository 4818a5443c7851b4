"""A document as the console shows it, with all that approving it would mean."""

from typing import NamedTuple

from fde_engine.actions.approve import name_given_before, shown_for_approval
from fde_engine.console.contexts import Contexts
from fde_engine.console.pager import Line, diff_style, lines_of, markdown_style
from fde_engine.documents.catalog import DOCUMENTS, WORKERS_DOCUMENTS
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Gate
from fde_engine.errors import FdeError
from fde_engine.remedies import do
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.plan_commands import TRUST_SCOPE, changes_lines, commands_text
from fde_engine.rules import approvals
from fde_engine.rules.platform import consequences_of_approval
from fde_engine.rules.warnings import approval_warnings
from fde_engine.session import views
from fde_engine.session.code import client_history
from fde_engine.session.open import open_to_read


class Reading(NamedTuple):
    title: str
    lines: list[Line]
    gate: Gate | None = None
    code: str = ""  # That of the version in `lines`.
    name: str = ""  # The name to offer for a ruling.


def read_document(contexts: Contexts, slug: str, name: str) -> Reading:
    """A document is shown as it is written, not rendered, since its hidden comments are approved too."""
    told: list[str] = []
    session = open_to_read(contexts.new(told.append), slug)
    engagement, path = session.engagement, (DOCUMENTS | WORKERS_DOCUMENTS)[name].path
    text = (views.view(session, path) or b"").decode(errors="replace")
    if not text.strip():
        raise FdeError("unwritten", f"{path} is not written yet.", do("next", slug))
    gate = next((gate for gate in approvals.GATE_PHASES if gate == name), None)
    if gate is None:
        return Reading(f"{slug}: {path}", lines_of(text, markdown_style))
    shown, approval = shown_for_approval(session, gate), approvals.approval(engagement, gate)
    lines = lines_of(f"It was {approval.describe()}\n\n", "yellow") if approval.ruling else []
    lines += lines_of(shown.text, markdown_style)
    if gate == "plan" and approvals.approval(engagement, "architecture").status != "current":
        lines += _section("This approval covers the architecture too")
        lines += lines_of(engagement.texts["architecture"], markdown_style)
    if shown.changes:
        lines += _section("What has changed since the last ruling") + lines_of(shown.changes, diff_style)
    if gate == "plan":
        client_history.announce_ahead(session)
    lines += _consequences(engagement, gate, told)
    return Reading(f"{slug}: {path}, version {shown.code}", lines, gate, shown.code, name_given_before(session))


def _consequences(engagement: Engagement, gate: Gate, told: list[str]) -> list[Line]:
    lines = []
    if gate == "plan" and engagement.commands:
        lines += _section("Approving allows these commands on this machine")
        lines += lines_of(f"{commands_text(engagement.commands)}\n{TRUST_SCOPE}")
        lines += lines_of("\n".join(changes_lines(approvals.allowed_changes(engagement))), "yellow")
    notes = list(consequences_of_approval(engagement)) if approvals.approves_the_design(engagement, gate) else []
    notes += [f"warning: {COMMAND_LINE.notice(warning)}" for warning in approval_warnings(engagement, gate)]
    notes += told
    if notes:
        lines += _section("Before you approve") + lines_of("\n".join(notes), "yellow")
    return lines


def _section(heading: str) -> list[Line]:
    return [Line(""), Line(f" {heading} ", "bold reverse")]
