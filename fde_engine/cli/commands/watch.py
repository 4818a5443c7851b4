"""The `watch` command."""

import os
import sys

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import AnySlug
from fde_engine.errors import FdeError
from fde_engine.session.context import Context
from fde_engine.store.layout import check_slug


def watch_command(context: Context, slug: AnySlug = "") -> Output:
    """Follow the work in a full-screen console, and answer, approve, steer, cancel or retry from it."""
    if slug:
        check_slug(slug)
    context.require_person("open the console")
    if context.how != "terminal" or not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        message = "`watch` needs a full-screen terminal, so it takes no pipe and no --json."
        raise FdeError("no-terminal", message, "From a script or an agent, use `list`, `status`, `log` and `steer`.")
    from fde_engine.console.app import Console

    console = Console(context, slug)
    console.run()
    return Output(None, "", console.return_code or 0)
