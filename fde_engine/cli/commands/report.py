"""The `report` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import AnySlug
from fde_engine.files import with_home
from fde_engine.session.context import Context


def report_command(
    context: Context,
    slug: AnySlug = "",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Default: SLUG-report.html. - prints it.")
    ] = None,
    no_costs: Annotated[bool, Option("--no-costs", help="Leave out what the agents cost.")] = False,
) -> Output:
    """Write one self-contained HTML page for the client, or one of every engagement."""
    from fde_engine.actions.report import make_report

    if output == Path("-"):
        html = make_report(context, slug, None, costs=not no_costs)
        return Output({"slug": slug or None, "html": html}, html)
    path = with_home(output or f"{slug or 'engagements'}-report.html")
    make_report(context, slug, path, costs=not no_costs)
    return Output({"slug": slug or None, "path": str(path.resolve())}, f"wrote {path}")
