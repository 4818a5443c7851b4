"""The `report` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import AnySlug
from fde_engine.errors import UsageError
from fde_engine.files import write_atomically
from fde_engine.session.context import Context


def report_command(
    context: Context,
    slug: AnySlug = "",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Default: SLUG-report.html. - prints it.")
    ] = None,
) -> Output:
    """Write one self-contained HTML page for the client, or one of every engagement."""
    from fde_engine.actions.report import engagement_report, overview_report

    path = (output or Path(f"{slug or 'engagements'}-report.html")).expanduser()
    if path.is_dir():
        raise UsageError(f"{path} is a folder.", f"Name a file, such as {path / 'report.html'}.")
    html = engagement_report(context, slug) if slug else overview_report(context)
    if path == Path("-"):
        return Output({"slug": slug or None, "html": html}, html)
    write_atomically(path.resolve(), html.encode(errors="replace"))
    return Output({"slug": slug or None, "path": str(path.resolve())}, f"wrote {path}")
