"""The next step, for a caller that has only the tools."""

from pathlib import Path

from fde_engine.actions import Json
from fde_engine.actions.edit_document import is_writable
from fde_engine.attempts.instructions import instructions
from fde_engine.mcp.remedies import TOOL_WORDING
from fde_engine.render.prompts import Workplace
from fde_engine.rules.blockers import StepKind
from fde_engine.rules.interview_gate import UNCONFIRMED
from fde_engine.rules.next_step import Step, task_step
from fde_engine.session.session import Session

_TOOLS: dict[StepKind, str] = {
    "document": "write_document",
    "resolve": "write_document",
    "interview": "answer",
    "question": "answer",
    "guess": "answer",
    "approve": "request_approval",
    "advance": "advance",
    "settle": "advance",
    "round": "change",
    "cancelled": "steer",
}


def describe(session: Session, step: Step) -> Json:
    engagement = session.engagement
    if step.kind == "stuck" and step.task and not step.task.is_code:
        step = task_step(engagement, step.task)  # The workers' attempts are used up, not the caller's.
    worded = TOOL_WORDING.step(engagement, step)
    out_of_reach = step.kind == "resolve" and not is_writable(session.state, step.id)
    tool = None if out_of_reach else _TOOLS.get(step.kind)
    if step.blockers and step.blockers[0].code == UNCONFIRMED:
        tool = "confirm_answers"
    text = session.context.templates.render(
        "prompts/mcp_step.md.j2", engagement=engagement, step=worded, tool=tool, method=_method(session, step)
    )
    return {
        "kind": step.kind,
        "id": step.id or None,
        "summary": worded.summary,
        "tool": tool,
        "instructions": text,
    }


def _method(session: Session, step: Step) -> str:
    """The prompt that any other agent gets, without the part on handing work back, which mcp_step.md.j2 adds."""
    if step.kind not in ("document", "interview"):
        return ""
    documents, output = Path("the store (use `read_document`)"), Path(f"the document `{step.id}`")
    return instructions(session, step, Workplace(documents, output, bus=True, has_shell=False))
