"""Putting a form before the person, in whichever way the client's protocol has. The agent cannot fill it in."""

from collections.abc import Callable
from typing import NamedTuple

from anyio import from_thread
from mcp import MCPError
from mcp.server.elicitation import render_elicitation_schema
from mcp.server.mcpserver import Context as Client
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, is_version_at_least
from pydantic import BaseModel

from fde_engine.actions import Json
from fde_engine.errors import FdeError

_KEY = "approval"  # Every form asks for one.


class Form(NamedTuple):
    message: str
    fields: type[BaseModel]
    state: str  # What was shown, which comes back with the reply.


def ask_person(
    client: Client,
    make_form: Callable[[], Form],
    take_reply: Callable[[ElicitResult, str], Json],
    cannot_ask: Callable[[str], FdeError],
) -> Json | InputRequiredResult:
    if not is_version_at_least(client.protocol_version or "", "2025-06-18"):
        raise cannot_ask(f"its protocol, {client.protocol_version}, has no elicitation")
    offered = client.client_capabilities and client.client_capabilities.elicitation
    if not offered or (offered.form is None and offered.url is not None):
        raise cannot_ask("it does not offer elicitation with forms")
    # Later protocols have the client repeat the call with the reply. The SDK seals the state to this call's arguments.
    is_repeated = client.protocol_version not in HANDSHAKE_PROTOCOL_VERSIONS
    answer = (client.input_responses or {}).get(_KEY) if is_repeated else None
    if isinstance(answer, ElicitResult) and client.request_state:
        return take_reply(answer, client.request_state)
    form = make_form()
    schema = render_elicitation_schema(form.fields)
    if is_repeated:
        request = ElicitRequest(params=ElicitRequestFormParams(message=form.message, requested_schema=schema))
        return InputRequiredResult(input_requests={_KEY: request}, request_state=form.state)
    try:
        reply = from_thread.run(client.session.elicit_form, form.message, schema, client.request_id)
    except MCPError as error:
        raise cannot_ask(error.message) from None
    return take_reply(reply, form.state)
