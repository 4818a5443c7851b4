"""What the agent takes from the harness: file tools, the repo's instructions, compaction and MCP servers."""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.toolsets import AbstractToolset
from pydantic_ai_harness.compaction import ClearToolResults, SummarizingCompaction, TieredCompaction
from pydantic_ai_harness.filesystem import FileSystem
from pydantic_ai_harness.repo_context import RepoContext
from pydantic_ai_harness.tool_output_limits import Band, ToolOutputLimits, Truncate

from fde_engine.errors import FdeError
from fde_engine.workers.protocol import Assignment

_FILE_TOOLS = "read_file", "write_file", "edit_file", "create_directory", "list_directory", "search_files", "find_files"
_GIT = "**/.[gG][iI][tT]"  # A file in a worktree. Some file systems ignore case.


def capabilities(task: Assignment, window: int, retry: AbstractCapability[Any]) -> list[AbstractCapability[Any]]:
    characters = max(window // 2, 1000)  # One result takes about an eighth of the window's tokens at most.
    files = FileSystem[Any](
        root_dir=task.root,
        cwd=task.folder,
        protected_patterns=[_GIT, f"{_GIT}/*"],
        max_read_chars=characters,
        content_hashes=False,
        tools=_FILE_TOOLS,
    )
    # The harness would follow a link out of the folder.
    is_inside = (task.folder / "AGENTS.md").resolve().is_relative_to(task.root.resolve())
    conventions = RepoContext[Any](task.folder, filenames=["AGENTS.md"] * is_inside, expose_inventory_tool=False)
    target = window * 3 // 4 + 1
    compaction = TieredCompaction[Any](
        [
            ClearToolResults(max_tokens=target),
            SummarizingCompaction(max_tokens=target, keep_tokens=window // 4, summarization_capabilities=[retry]),
        ],
        target_tokens=target,
    )
    limits = ToolOutputLimits[Any]([Band(characters + 1, Truncate(max_chars=characters))])
    return [files, conventions, limits, compaction, retry]


async def mcp_servers(file: str, stack: AsyncExitStack) -> list[AbstractToolset[Any]]:
    """Started here, so that one that cannot start is told apart from a failed attempt."""
    if not file:
        return []
    from pydantic_ai.mcp import load_mcp_toolsets

    try:
        return [await stack.enter_async_context(server) for server in load_mcp_toolsets(Path(file).expanduser())]
    except Exception as error:  # noqa: BLE001 - each transport fails in its own way
        # A validation error quotes its input below the first line, and that may hold a server's token.
        message = f"Cannot start the MCP servers in {file}: {next(iter(str(error).splitlines()), repr(error))}"
        hint = 'Correct the file, or unset FDE_MCP_SERVERS. Its form is {"mcpServers": {"NAME": {"command": "..."}}}.'
        raise FdeError("worker-missing", message, hint) from None
