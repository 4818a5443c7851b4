"""The `context` command."""

from typing import Annotated

from typer import Option

from fde_engine.cli.lines import warn_unused
from fde_engine.cli.output import Output
from fde_engine.hooks.locations import start_up_reply
from fde_engine.session.context import Context
from fde_engine.text import printable


def context_command(
    context: Context,
    park: Annotated[bool, Option("--park", help="Save what is new in this folder's engagements instead.")] = False,
    hook: Annotated[bool, Option("--hook", help="Answer as a coding agent's hook must.")] = False,
    refresh: Annotated[bool, Option("--refresh", help="Fetch the repo's document even if it is cached.")] = False,
    timeout: Annotated[float, Option(metavar="SECONDS", min=0, help="How long to wait for the store.")] = 3,
) -> Output:
    """Print this folder's hand-over brief, and the store's document on this repo. Silent with neither."""
    from fde_engine.actions.context import park_from_hook, start_up_context

    if park and refresh:
        warn_unused(context, "--refresh", "--park fetches nothing")
    if park:
        # Claude Code gives an exit hook 1.5 s in all.
        texts, problems = park_from_hook(context, min(timeout, 0.5) if hook else timeout)
    else:
        texts, problems = start_up_context(context, timeout, refresh)
    if not hook and (park or context.how == "terminal"):
        for problem in problems:
            context.warn(problem)
    text = "\n\n".join(text.strip() for text in texts.values())
    if hook:
        text = "" if park else start_up_reply(printable(text), list(texts))
    return Output({"texts": texts, "problems": problems}, text)
