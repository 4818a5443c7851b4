"""The `mcp` command."""

import sys

from fde_engine.cli.output import Output
from fde_engine.errors import FdeError
from fde_engine.session.context import Context


def mcp_command(context: Context) -> Output:
    """Serve engagements over MCP on stdin and stdout, for an agent that has no shell."""
    try:
        _serve(context)
    except* BrokenPipeError:  # The SDK writes to a descriptor of its own, and raises in a group of exceptions.
        pass  # The client has gone, which is how serving ends.
    except* OSError as failures:
        raise failures.exceptions[0] from None
    finally:
        sys.stdout = sys.stderr  # A client would take what --json prints afterwards for a message.
    return Output({"served": True}, "")


def _serve(context: Context) -> None:
    try:
        from fde_engine.mcp.server import Server
    except ImportError as error:
        message = f"The MCP server needs the mcp extra, which is not installed ({error})."
        raise FdeError("extra-missing", message, "In a clone of fde-engine, run `pip install '.[mcp]'`.") from None
    Server(context).run()
