"""The `serve` command."""

from typing import Annotated

from typer import Option

from fde_engine.actions.invite import DEFAULT_PORT
from fde_engine.cli.output import Output
from fde_engine.session.context import Context


def serve_command(
    context: Context,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = DEFAULT_PORT,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Answer under this name too, besides each link's own. Can be repeated."),
    ] = None,
) -> Output:
    """Serve the pages that the links from `invite` lead to, until it is interrupted."""
    from fde_engine.web.server import serve

    serve(context, host, port, allow_host or [])
    return Output({"served": True}, "")
