"""`install` and `context`."""

from typing import Annotated

from typer import Option

from fde_engine.cli.output import Output
from fde_engine.hosts.agents import AGENTS, start_up_reply
from fde_engine.operations.context import Context
from fde_engine.text import printable

_DONE = {"create": "created", "update": "updated", "remove": "removed", "keep": "kept"}


def install_command(
    context: Context,
    user: Annotated[bool, Option("--user", help="Into your home folder, leaving the project untouched.")] = False,
    hooks: Annotated[bool, Option("--hooks", help="Add start-up context, and parking at compaction and exit.")] = False,
    only: Annotated[
        list[str] | None,
        Option("--for", metavar="NAME", help=f"Hooks for this agent only: {', '.join(AGENTS)}. Can be repeated."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change.")] = False,
    uninstall: Annotated[bool, Option("--uninstall", help="Remove what was installed and is unchanged.")] = False,
) -> Output:
    """Give this project's coding agents the skill. Repeat it to upgrade; files that you changed are kept."""
    from fde_engine.operations.installing import install

    plan = install(context, user, hooks, only or (), dry_run, uninstall)
    lines = [
        f"{f'would {action}' if dry_run else _DONE[action]} {path}{why and f' ({why})'}"
        for action, path, why in plan.changes
    ]
    if not plan.writes or dry_run:
        lines.append(f"Nothing {'was changed' if plan.writes else 'to change'} in {plan.scope.root}.")
    else:
        lines.append(f"{'Uninstalled from' if uninstall else 'Installed in'} {plan.scope.root}.")
        if (hooks or only) and not uninstall:
            lines.append("Codex runs a new hook only once you trust it, with /hooks. Other agents may ask too.")
    data = {"root": str(plan.scope.root), "dry_run": dry_run, "changes": [c._asdict() for c in plan.changes]}
    return Output(data, "\n".join(lines))


def context_command(
    context: Context,
    park: Annotated[bool, Option("--park", help="Save what is new in this folder's engagements instead.")] = False,
    hook: Annotated[bool, Option("--hook", help="Answer as a coding agent's hook must.")] = False,
    refresh: Annotated[bool, Option("--refresh", help="Fetch the repo's document even if it is cached.")] = False,
    timeout: Annotated[float, Option(metavar="SECONDS", min=0, help="How long to wait for the store.")] = 3,
) -> Output:
    """Print the brief of this folder's engagement, and the store's document on this repo. Silent with neither."""
    from fde_engine.operations import orienting

    if park:
        # Claude Code gives an exit hook 1.5 s in all.
        texts, problems = orienting.park(context, min(timeout, 0.5) if hook else timeout)
    else:
        texts, problems = orienting.orient(context, timeout, refresh)
    if not hook and (park or context.how == "terminal"):
        for problem in problems:
            context.progress.say(problem)
    text = "\n\n".join(text.strip() for text in texts.values())
    if hook:
        text = "" if park else start_up_reply(printable(text), list(texts))
    return Output({"texts": texts, "problems": problems}, text)
