"""Approval. The agent can only have the question put: the name and the decision come from the person's reply."""

import shlex
from functools import partial
from typing import Annotated, Literal

from mcp.server.mcpserver import Context as Client
from mcp.types import ElicitResult, InputRequiredResult
from pydantic import BaseModel, Field, StringConstraints, ValidationError

from fde_engine.actions import Json
from fde_engine.actions.approve import approve, reject, shown_for_approval
from fde_engine.actions.rule_on_delivery import accept_delivery, latest_delivery, reject_delivery
from fde_engine.documents.catalog import DOCUMENTS
from fde_engine.engagement.facts import Approvable, Gate
from fde_engine.errors import FdeError
from fde_engine.mcp.forms import Form, ask_person
from fde_engine.mcp.parameters import Slug, invalid_fields
from fde_engine.mcp.remedies import FOR_A_PERSON, TOOL_WORDING
from fde_engine.remedies import Action, do
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.template_names import engagement_names
from fde_engine.rules import gates, waiting
from fde_engine.rules.blockers import Blocker
from fde_engine.rules.open_points import open_points
from fde_engine.rules.warnings import approval_warnings
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.session import Session

_ASK_AGAIN = "Nothing was recorded. Tell the person, and ask again when they are ready."


class Decision(BaseModel):
    # No defaults for these two, so that a form sent back untouched approves nothing.
    decision: Literal["approve", "request changes"] = Field(title="Your decision")
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] = Field(title="Your name")
    reason: str = Field("", title="What must change", description="Needed if you request changes.")


def request_approval(context: Context, slug: Slug, gate: Approvable, client: Client) -> Json | InputRequiredResult:
    """Ask the person to approve the architecture, the plan or the verification record, or to accept the delivery.

    Their client shows them the document and a form. You cannot approve, or pass on an approval given in chat.
    `decision` is approved, rejected (with their `reason`), declined or cancelled. The last two record nothing.
    """
    context.require_person("approve")
    about = (context, slug, gate)
    return ask_person(client, partial(_question, *about), partial(_record, *about), partial(_cannot_ask, *about))


def _question(context: Context, slug: str, gate: Approvable) -> Form:
    """The form to show, and the code of what it shows, to which the approval is then held."""
    session = open_to_read(context, slug)
    if gate == "delivery":
        return _question_on_delivery(session)
    shown = shown_for_approval(session, gate)
    if not shown.text.strip():
        message = f"There is nothing to approve: {DOCUMENTS[gate].path} is not written."
        raise FdeError("unwritten", message, do("next", slug))
    others = [blocker for blocker in gates.blockers(session.engagement) if not _is_cleared_by_approving(blocker, gate)]
    message = context.templates.render(
        "prompts/mcp_approval.md.j2",
        **engagement_names(context.templates, session.engagement, TOOL_WORDING),
        gate=gate,
        review=shown,
        wanted=(),  # Users' own copies of the template may still loop over this.
        warnings=map(TOOL_WORDING.notice, approval_warnings(session.engagement, gate)),
        blockers=[TOOL_WORDING.blocker(blocker) for blocker in others],
    )
    return Form(message, Decision, shown.code)


def _question_on_delivery(session: Session) -> Form:
    delivery, engagement = latest_delivery(session), waiting.shared(session.engagement)
    message = session.context.templates.render(
        "prompts/mcp_acceptance.md.j2",
        engagement=engagement,
        delivery=delivery,
        points=open_points(engagement, delivery, ()),
    )
    return Form(message, Decision, delivery.commit)


def _is_cleared_by_approving(blocker: Blocker, gate: Gate) -> bool:
    return blocker.subject == gate and (blocker.step == "approve" or blocker.code == "approval-rejected")


def _record(context: Context, slug: str, gate: Approvable, reply: ElicitResult, shown: str) -> Json:
    if reply.action != "accept":
        context.warn(_ASK_AGAIN)
        return {"gate": gate, "decision": "declined" if reply.action == "decline" else "cancelled"}
    try:
        said = Decision.model_validate(reply.content or {})
    except ValidationError as error:
        raise FdeError("bad-reply", f"The form was not filled in. {invalid_fields(error)}", _ASK_AGAIN) from None
    context.how = "elicited"
    if said.decision == "request changes":
        if not said.reason.strip():
            raise FdeError("bad-reply", "The person requested changes, but did not say which.", _ASK_AGAIN)
        if gate == "delivery":
            reject_delivery(context, slug, said.name, said.reason, shown)
        else:
            reject(context, slug, gate, said.name, said.reason)
        return {"gate": gate, "decision": "rejected", "by": said.name, "reason": said.reason}
    if gate == "delivery":
        accepted = accept_delivery(context, slug, said.name, said.reason, shown)
        return {**accepted.as_json(), "gate": gate, "decision": "approved", "blockers": []}
    granted = approve(context, slug, gate, said.name, said.reason, shown)
    remaining = [TOOL_WORDING.blocker_json(blocker) for blocker in granted.blockers]
    approval = granted.approval
    return {"gate": gate, "decision": "approved", "by": approval.by, "note": approval.note, "blockers": remaining}


def _cannot_ask(context: Context, slug: str, gate: Approvable, cause: str) -> FdeError:
    command = f"{COMMAND_LINE.command(Action('approve', slug, gate))} --store {shlex.quote(context.store.name)}"
    hint = f"Nothing was recorded. {FOR_A_PERSON} Read it, then run `{command}`."
    return FdeError("no-elicitation", f"This client cannot ask the person for an approval: {cause}.", hint)
