"""What the agent is given: file tools, compaction, the repo's instructions and MCP servers."""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.capabilities import AbstractCapability, ProcessHistory
from pydantic_ai.messages import ModelMessage
from pydantic_ai.toolsets import AbstractToolset
from pydantic_ai_harness.compaction import ClearToolResults, SummarizingCompaction, TieredCompaction
from pydantic_ai_harness.filesystem import FileSystem
from pydantic_ai_harness.tool_output_limits import Band, ToolOutputLimits, Truncate

from fde_engine.errors import FdeError
from fde_engine.files import with_home
from fde_engine.workers.protocol import Assignment

_FILE_TOOLS = "read_file", "write_file", "edit_file", "create_directory", "list_directory", "search_files", "find_files"
_GIT = "**/.[gG][iI][tT]"  # A file in a worktree. Some file systems ignore case.
_MCP_START_SECONDS = 60  # A server run through npx or uvx may first have to be downloaded.


def capabilities(assignment: Assignment, window: int, retry: AbstractCapability[Any]) -> list[AbstractCapability[Any]]:
    characters = max(window // 2, 1000)  # One result takes about an eighth of the window's tokens at most.
    files = FileSystem[Any](
        root_dir=assignment.root,
        cwd=assignment.folder,
        protected_patterns=[_GIT, f"{_GIT}/*"],
        max_read_chars=characters,
        content_hashes=False,
        tools=_FILE_TOOLS,
    )
    limits = ToolOutputLimits[Any]([Band(characters + 1, Truncate(max_chars=characters))])
    return [files, limits, _compaction(window, retry), retry]


def _compaction(window: int, retry: AbstractCapability[Any]) -> AbstractCapability[Any]:
    """Shorten the history itself when it nears the window.

    Given to the agent directly, TieredCompaction would shorten one request only, and summarise afresh for each.
    """
    target = window * 3 // 4 + 1
    summary = SummarizingCompaction[Any](max_tokens=target, keep_tokens=window // 4, summarization_capabilities=[retry])
    tiers = TieredCompaction[Any]([ClearToolResults(max_tokens=target), summary], target_tokens=target)

    async def compact(context: RunContext[Any], messages: list[ModelMessage]) -> list[ModelMessage]:
        return await tiers.compact(messages, context)

    return ProcessHistory(compact)


def conventions(assignment: Assignment) -> str:
    """The text of the repo's AGENTS.md, and then of the workdir's, where they have one.

    The harness's RepoContext is not used, because it follows a link out of the folder. It also listens to events,
    which makes the agent bypass `Chat.request`, and with it the retry of a broken stream and the count of the cost.
    """
    files = [folder / "AGENTS.md" for folder in (assignment.top, assignment.folder) if folder]
    inside = [file for file in files if file.is_file() and file.resolve().is_relative_to(assignment.root.resolve())]
    return "\n\n".join(file.read_text("utf-8", "replace").strip() for file in inside)


async def mcp_servers(file: str, stack: AsyncExitStack) -> list[AbstractToolset[Any]]:
    """The servers are started here, so that one that cannot start is told apart from a failed attempt."""
    if not file:
        return []
    try:
        return [await stack.enter_async_context(server) for server in _configured_servers(with_home(file))]
    except Exception as error:  # noqa: BLE001 - each transport fails in its own way
        # A validation error quotes its input below the first line, and that may hold a server's token.
        lines = str(error).splitlines()
        message = f"Cannot start the MCP servers in {file}: {lines[0] if lines else repr(error)}"
        hint = 'Correct the file, or unset FDE_MCP_SERVERS. Its form is {"mcpServers": {"NAME": {"command": "..."}}}.'
        raise FdeError("worker-missing", message, hint) from None


def _configured_servers(file: Path) -> list[AbstractToolset[Any]]:
    """The library's loader allows each server 5 s to start and takes no other limit, so each is made again."""
    from pydantic_ai.mcp import MCPToolset, load_mcp_toolsets

    def with_time_to_start(server: AbstractToolset[Any]) -> AbstractToolset[Any]:
        assert isinstance(server, MCPToolset)
        return MCPToolset(server.client.transport, id=server.id, init_timeout=_MCP_START_SECONDS)

    return [server.visit_and_replace(with_time_to_start) for server in load_mcp_toolsets(file)]
