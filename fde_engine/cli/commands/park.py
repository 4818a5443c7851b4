"""The `park` command."""

from typing import Annotated

from typer import Option

from fde_engine.actions import fact_json
from fde_engine.actions.park import park_engagement
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Repo, Slug
from fde_engine.render.log import hand_over
from fde_engine.session.context import Context


def park_command(
    context: Context,
    slug: Slug,
    actions: Annotated[
        list[str] | None, Option("--next", metavar="TEXT", help="A next action. Can be repeated.")
    ] = None,
    question: Annotated[list[str] | None, Option(metavar="TEXT", help="An open question. Can be repeated.")] = None,
    repo: Repo = None,
    remote: Annotated[
        str, Option(metavar="URL", help="A git remote that holds the history, so that the store need not.")
    ] = "",
) -> Output:
    """Hand over: push the mirror, save the committed code in the store, and say what comes next."""
    parked, pushed, commit = park_engagement(context, slug, actions or (), question or (), repo, remote)
    summary = f"{slug}: parked, with the code at {commit[:10]}" if commit else f"{slug}: parked"
    data = {"slug": slug, **fact_json(parked), "pushed": pushed, "commit": commit}
    return Output(data, "\n".join([summary, *hand_over(parked)]))
