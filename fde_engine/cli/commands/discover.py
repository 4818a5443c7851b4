"""The `discover` command."""

from typing import Annotated

from typer import Option

from fde_engine.cli.lines import labelled
from fde_engine.cli.output import Output, Table
from fde_engine.cli.parameters import Slug
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules.document_rules import validate
from fde_engine.rules.platform import platform_warnings
from fde_engine.session.context import Context


def discover_command(
    context: Context,
    slug: Slug,
    days: Annotated[int, Option(metavar="N", min=1, max=90, help="How far back to count records.")] = 7,
) -> Output:
    """Record which data types the Fulcra account has, and which have had data lately. No record is read."""
    from fde_engine.platforms.fulcra.discover import discover

    engagement = discover(context, slug, days).engagement
    types = engagement.state.discovery.fact.types if engagement.state.discovery else ()
    warnings = [COMMAND_LINE.notice(warning) for warning in platform_warnings(engagement)]
    blockers = [
        COMMAND_LINE.blocker(blocker)
        for blocker in validate(engagement, "architecture")
        if blocker.code == "absent-type"
    ]
    for line in labelled("warning", warnings) + labelled("blocker", blockers):
        context.warn(line)
    data = {
        "slug": slug,
        "days": days,
        "types": [found.model_dump(mode="json") for found in types],
        "warnings": warnings,
        "blockers": [blocker.as_json() for blocker in blockers],
    }
    if not types:
        return Output(data, "The account has no types.")
    rows = [[found.id, found.name, str(found.records)] for found in types]
    return Output(data, Table(["id", "name", f"records in {days} days"], rows))
