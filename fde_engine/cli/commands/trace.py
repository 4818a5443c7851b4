"""The `trace` command."""

from typing import Annotated

from typer import Argument, Option

from fde_engine.actions import Json
from fde_engine.actions.trace import follow
from fde_engine.cli.lines import labelled
from fde_engine.cli.output import Output, Table
from fde_engine.cli.parameters import Slug
from fde_engine.render import trace_formats
from fde_engine.session.context import Context


def trace_command(
    context: Context,
    slug: Slug,
    id: Annotated[
        str, Argument(metavar="ID", help="An item such as N2, a source's name or a commit.", show_default=False)
    ] = "",
    mermaid: Annotated[bool, Option("--mermaid", help="Draw it as a Mermaid flowchart.")] = False,
) -> Output:
    """Follow an item from its source to its commit. With no id, show each need's coverage and the loose ends."""
    subject, shown, stale, loose_ends, notes, rounds = follow(context, slug, id)
    coverage = trace_formats.coverage(shown)
    data = {
        "slug": slug,
        "id": subject or None,
        "nodes": [node._asdict() for node in shown.nodes.values()],
        "links": shown.links,
        "coverage": [_coverage_json(row) for row in coverage],
        "stale": stale,
        "loose_ends": loose_ends,
        "notes": notes,
        "rounds": rounds,
    }
    if mermaid:
        chart = trace_formats.mermaid(shown)
        return Output(data | {"mermaid": chart}, chart)
    footer = labelled("stale", stale) + labelled("loose end", loose_ends)
    noted = labelled("round", rounds) + labelled("note", notes)
    if subject:
        return Output(data, "\n".join([trace_formats.text(shown, subject), *footer, *noted]))
    if not coverage:
        return Output(data, "\n".join(["The architecture has no needs yet.", *footer]))
    rows = [[f"{row.need.id} {row.need.title}", *map(trace_formats.listed, row.linked.values())] for row in coverage]
    footer = footer or ["No loose ends."]
    return Output(data, Table(["need", *coverage[0].linked], rows, "\n".join(footer + noted)))


def _coverage_json(row: trace_formats.Coverage) -> Json:
    return {"need": row.need.id} | {column: [node.id for node in nodes] for column, nodes in row.linked.items()}
