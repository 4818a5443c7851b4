"""The `trace` command."""

from typing import Annotated

from typer import Argument, Option

from fde_engine.cli.output import Output, Table
from fde_engine.cli.parameters import Slug
from fde_engine.errors import FdeError
from fde_engine.render import trace_formats
from fde_engine.rules.trace import Trace, loose_ends, stale, trace
from fde_engine.session.context import Context
from fde_engine.session.local_warnings import unpushed_warnings
from fde_engine.session.open import open_to_read

_COLUMNS = trace_formats.Coverage._fields[1:]


def trace_command(
    context: Context,
    slug: Slug,
    id: Annotated[
        str, Argument(metavar="ID", help="An item such as N2, a source's name or a commit.", show_default=False)
    ] = "",
    mermaid: Annotated[bool, Option("--mermaid", help="Draw it as a Mermaid flowchart.")] = False,
) -> Output:
    """Follow an item from its source to its commit. With no id, show each need's coverage and the loose ends."""
    session = open_to_read(context, slug)
    engagement = session.engagement
    whole = trace(engagement)
    subject = id and _find(whole, id)
    shown = whole.about(subject) if subject else whole
    coverage = trace_formats.coverage(shown)
    notes = {"stale": stale(engagement, shown), "loose_ends": [] if subject else list(loose_ends(engagement, whole))}
    for warning in unpushed_warnings(session):
        context.progress.tell(warning)
    data = {
        "slug": slug,
        "id": subject or None,
        "nodes": [node._asdict() for node in shown.nodes.values()],
        "links": shown.links,
        "coverage": [
            {"need": need.id, **{key: [n.id for n in nodes] for key, nodes in zip(_COLUMNS, rest, strict=True)}}
            for need, *rest in coverage
        ],
        **notes,
    }
    if mermaid:
        return Output(data | {"mermaid": trace_formats.mermaid(shown)}, trace_formats.mermaid(shown))
    footer = [f"stale: {line}" for line in notes["stale"]] + [f"loose end: {line}" for line in notes["loose_ends"]]
    if subject:
        return Output(data, "\n".join([trace_formats.text(shown, subject), *footer]))
    rows = [[f"{need.id} {need.title}", *map(trace_formats.listed, rest)] for need, *rest in coverage]
    table = Table(["need", *_COLUMNS], rows, "\n".join(footer or ["No loose ends."]))
    return Output(data, table if rows else "\n".join(["The architecture has no needs yet.", *footer]))


def _find(whole: Trace, typed: str) -> str:
    wanted = typed.strip().casefold()
    for id, kind, *_ in whole.nodes.values():
        if id.casefold() == wanted or (kind == "commit" and len(wanted) > 3 and id.startswith(wanted[:10])):
            return id
    raise FdeError(
        "unknown-item", f"There is nothing called '{typed}' to trace.", f"Use one of {', '.join(whole.nodes)}."
    )
