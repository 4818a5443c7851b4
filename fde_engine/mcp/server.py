"""The server, what each call runs in, and the one place where results and errors become messages."""

import inspect
import json
import tempfile
from base64 import b64encode
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer, RequestStateSecurity
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, ImageContent, InputRequiredResult, TextContent, ToolAnnotations
from pydantic import ValidationError

from fde_engine import __version__
from fde_engine.actions import Json
from fde_engine.errors import FdeError, UsageError
from fde_engine.mcp import approval, delivery_tools, interview_tools, invitation_tools, read_tools, write_tools
from fde_engine.mcp.parameters import invalid_fields
from fde_engine.mcp.pictures import Shown, view_picture
from fde_engine.mcp.remedies import TOOL_WORDING
from fde_engine.progress import Activity, ProgressEvent
from fde_engine.session.context import Context
from fde_engine.store.layout import check_slug

Tool = Callable[..., Json | Shown | InputRequiredResult]

READERS: tuple[Tool, ...] = (
    read_tools.list_engagements,
    read_tools.resume,
    read_tools.next_step,
    read_tools.read_document,
    view_picture,
)
WRITERS: tuple[Tool, ...] = (
    write_tools.start,
    write_tools.add_source,
    write_tools.change,
    write_tools.withdraw_request,
    write_tools.write_document,
    interview_tools.answer,
    interview_tools.propose_answers,
    interview_tools.confirm_answers,
    write_tools.decide,
    write_tools.steer,
    write_tools.advance,
    approval.request_approval,
    write_tools.park,
    delivery_tools.deliver,
    invitation_tools.invite,
    invitation_tools.revoke_invitation,
)
SECONDS_TO_DECIDE = 24 * 3600  # The SDK's ten minutes are too few to read a plan.


class Notes(list[str]):
    """What an action says along the way. It goes into the result, since the agent never sees stderr."""

    def tell(self, event: ProgressEvent) -> None:
        self.append(TOOL_WORDING.event(event))

    def confirm(self, question: str) -> bool:
        return False

    def working(self, activity: Activity) -> AbstractContextManager[Callable[[bytes], None]]:
        return nullcontext(lambda output: None)


class Server(MCPServer):
    def __init__(self, context: Context) -> None:
        super().__init__(
            "fde-engine",
            version=__version__,
            instructions=context.templates.render("prompts/mcp_server.md.j2"),
            log_level="WARNING",
            request_state_security=RequestStateSecurity.ephemeral(ttl=SECONDS_TO_DECIDE),
        )
        for tool in (*READERS, *WRITERS):
            # The journal keeps every version, so no tool destroys anything.
            hints = ToolAnnotations(read_only_hint=tool in READERS, destructive_hint=False, open_world_hint=False)
            self.add_tool(
                _in_context(tool, context), tool.__name__, description=inspect.getdoc(tool), annotations=hints
            )

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Any = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK drops an unknown argument, which would lose a misspelt verdict without a word."""
        hint = "See the tool's input schema."
        for tool in await self.list_tools():
            if tool.name == name and (unknown := arguments.keys() - tool.input_schema["properties"].keys()):
                return _refusal(UsageError(f"{name} takes no {', '.join(sorted(unknown))}.", hint), [])
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(error, UnexpectedToolError) or not isinstance(error.__cause__, ValidationError):
                raise
            return _refusal(UsageError(invalid_fields(error.__cause__), hint), [])


def _in_context(tool: Tool, served: Context) -> Callable[..., CallToolResult | InputRequiredResult]:
    """Supply a tool's `context`. Its folder lasts only for the call, so that no mirror is left behind to go stale."""

    def call(**arguments: Any) -> CallToolResult | InputRequiredResult:
        notes = Notes()
        try:
            with tempfile.TemporaryDirectory(prefix="fde-mcp-") as folder:
                result = tool(_call_context(served, notes, Path(folder), arguments.get("slug")), **arguments)
        except FdeError as error:
            return _refusal(error, notes)
        except OSError as error:
            hint = "Ask the person to check the permissions and free space on the server's machine."
            return _refusal(FdeError("io", f"{error}.", hint), notes)
        if isinstance(result, Shown):
            return _picture(result, notes)
        return result if isinstance(result, InputRequiredResult) else _result(result, notes)

    # The SDK makes a tool's schema from its signature, and has no way to pass it a value that the client does not give.
    _context, *own = inspect.signature(tool).parameters.values()
    call.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    return call


def _call_context(served: Context, notes: Notes, folder: Path, slug: str | None) -> Context:
    if slug is not None:
        check_slug(slug)
        (folder / "fde" / slug).mkdir(parents=True)  # Else a mirror in a folder above would be taken up and pushed.
    context = Context(served.settings, notes, folder, "relayed", served.guard)
    context.store = served.store
    context.has_mirror = False
    context.wording = TOOL_WORDING
    return context


def _refusal(error: FdeError, notes: list[str]) -> CallToolResult:
    return _result({"error": {"blockers": []} | TOOL_WORDING.error_json(error)}, notes, is_error=True)


def _picture(shown: Shown, notes: list[str]) -> CallToolResult:
    """It has no structured form, since a client that showed only that would hide the picture."""
    image = ImageContent(type="image", data=b64encode(shown.data).decode(), mime_type=shown.media_type)
    return CallToolResult(content=[*_result(shown.about, notes).content, image])


def _result(data: Json, notes: list[str], is_error: bool = False) -> CallToolResult:
    """Both forms hold all of it, because a client may show its model either one alone."""
    if notes:
        data = data | {"notes": list(notes)}
    text = TextContent(type="text", text=json.dumps(data, ensure_ascii=False))
    return CallToolResult(content=[text], structured_content=data, is_error=is_error)
