"""`discover` and `provision`."""

from typing import Annotated

from typer import Option

from fde_engine.cli.output import Output, Table
from fde_engine.cli.parameters import Slug
from fde_engine.engagement import concerns
from fde_engine.engagement.validation import validate
from fde_engine.operations.context import Context


def discover_command(
    context: Context,
    slug: Slug,
    days: Annotated[int, Option(metavar="N", min=1, max=90, help="How far back to count records.")] = 7,
) -> Output:
    """Record which data types the Fulcra account has, and which have had data lately. No record is read."""
    from fde_engine.operations.provisioning import discover

    engagement = discover(context, slug, days).engagement
    types = engagement.state.discovery.fact.types if engagement.state.discovery else ()
    warnings = list(concerns.about_data(engagement))
    blockers = [blocker for blocker in validate(engagement, "architecture") if blocker.code == "absent-type"]
    for line in [*(f"warning: {warning}" for warning in warnings), *(f"blocker: {blocker}" for blocker in blockers)]:
        context.progress.say(line)
    data = {"slug": slug, "days": days, "types": [found.values() for found in types], "warnings": warnings}
    table = Table(["id", "name", f"records in {days} days"], [[t.id, t.name, str(t.records)] for t in types])
    return Output(data | {"blockers": [b.as_json() for b in blockers]}, table if types else "The account has no types.")


def provision_command(
    context: Context,
    slug: Slug,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be created, and change nothing.")] = False,
) -> Output:
    """Create the custom types and tags that the approved architecture names, each once. Nothing is deleted."""
    from fde_engine.operations.provisioning import provision

    done = provision(context, slug, dry_run)
    found = [{"status": status, "base": r.base, "name": r.name, "needs": r.needs, "id": id} for r, status, id in done]
    rows = [[status, ", ".join(r.needs), r.base, r.name, id or ""] for r, status, id in done]
    nothing = "There is nothing to create: no need names a base type as its Data type, or has Tags."
    table = Table(["", "for", "kind", "name", "id"], rows)
    return Output({"slug": slug, "dry_run": dry_run, "resources": found}, table if done else nothing)
