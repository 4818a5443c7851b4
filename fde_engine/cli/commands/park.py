"""The `park` command."""

from typing import Annotated

from typer import Option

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
    lines = [f"{slug}: parked{f', with the code at {commit[:10]}' if commit else ''}", *hand_over(parked)]
    return Output(
        {"slug": slug, **parked.model_dump(mode="json", exclude={"kind"}), "pushed": pushed, "commit": commit},
        "\n".join(lines),
    )
