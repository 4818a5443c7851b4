"""The `install` command."""

from typing import Annotated

from typer import Option

from fde_engine.cli.lines import warn_unused
from fde_engine.cli.output import Output
from fde_engine.hooks.locations import AGENTS
from fde_engine.session.context import Context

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
    from fde_engine.actions.install import install

    if hooks and uninstall:
        warn_unused(context, "--hooks", "--uninstall removes the skill and the hooks together")
    plan = install(context, user, hooks, only or (), dry_run, uninstall)
    root = plan.scope.root
    lines = []
    for action, path, why in plan.changes:
        verb = f"would {action}" if dry_run else _DONE[action]
        lines.append(f"{verb} {path} ({why})" if why else f"{verb} {path}")
    if not plan.writes:
        lines.append(f"Nothing to change in {root}.")
    elif dry_run:
        lines.append(f"Nothing was changed in {root}.")
    elif uninstall:
        lines.append(f"Uninstalled from {root}.")
    else:
        lines.append(f"Installed in {root}.")
        if hooks or only:
            lines.append("Codex runs a new hook only once you trust it, with /hooks. Other agents may ask too.")
    data = {"root": str(root), "dry_run": dry_run, "changes": [change._asdict() for change in plan.changes]}
    return Output(data, "\n".join(lines))
