"""The `install` command."""

from typing import Annotated

from typer import Option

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
