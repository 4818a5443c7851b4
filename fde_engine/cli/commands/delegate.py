"""The `delegate` command."""

from typing import Annotated

from typer import Argument, Option

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Repo, Slug
from fde_engine.delegation.delegate import delegate
from fde_engine.session.context import Context


def delegate_command(
    context: Context,
    slug: Slug,
    to: Annotated[str, Option(metavar="AGENT", help="An agent's name on the bus, or a role.")],
    ids: Annotated[
        list[str] | None, Argument(metavar="ID", help="Documents, prototype or milestones. Default: all ready.")
    ] = None,
    repo: Repo = None,
) -> Output:
    """Give work that is ready to another agent."""
    given = delegate(context, slug, ids or (), to, repo)
    data = [{"task": attempt.task, "to": to, "attempt": attempt.attempt, "ticket": attempt.ticket} for attempt in given]
    lines = [f"{attempt.task}\t{to}\t{attempt.ticket}" for attempt in given]
    return Output({"slug": slug, "delegated": data}, "\n".join(lines))
