"""The next step, for a caller that has only the tools."""

import re
from pathlib import Path

from fde_engine.engagement.blockers import StepKind
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.steps import Step, task_step
from fde_engine.mcp import wording
from fde_engine.operations import editing, reading
from fde_engine.operations.reading import Json
from fde_engine.operations.session import Session
from fde_engine.views.prompts import Setting

_TOOLS: dict[StepKind, str] = {
    "document": "write_document",
    "resolve": "write_document",
    "interview": "answer",
    "question": "answer",
    "approve": "request_approval",
    "advance": "advance",
    "settle": "advance",
}


def describe(session: Session, step: Step) -> Json:
    engagement = session.engagement
    if step.kind == "stuck" and step.id in AUTHORED:  # The workers' attempts are used up, not the caller's.
        step = task_step(engagement, step.id)
    step = step._replace(
        summary=step.summary.replace(f" fde/{session.slug}/", " "),
        blockers=tuple(blocker._replace(fix=wording.commands(blocker.fix)) for blocker in step.blockers),
    )
    out_of_reach = step.kind == "resolve" and not editing.is_writable(session.state, step.id)
    tool = None if out_of_reach else _TOOLS.get(step.kind)
    instructions = session.context.templates.render(
        "prompts/mcp_step.md.j2", engagement=engagement, step=step, tool=tool, method=_method(session, step)
    )
    return {
        "kind": step.kind,
        "id": step.id or None,
        "summary": step.summary,
        "tool": tool,
        "instructions": instructions,
    }


def _method(session: Session, step: Step) -> str:
    """What any other agent is told, less how to hand the work back, which the prompt for the bus leaves out too."""
    if step.kind not in ("document", "interview"):
        return ""
    setting = Setting(Path("the store (use `read_document`)"), Path(f"the document `{step.id}`"), bus=True)
    text = reading.instructions(session, step, setting)
    return re.sub(r"(?m)(^    fde-engine .*\n)+\n", "", text, count=1) if step.kind == "interview" else text
