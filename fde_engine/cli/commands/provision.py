"""The `provision` command."""

from typing import Annotated

from typer import Option

from fde_engine.cli.output import Output, Table
from fde_engine.cli.parameters import Slug
from fde_engine.session.context import Context


def provision_command(
    context: Context,
    slug: Slug,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be created, and change nothing.")] = False,
) -> Output:
    """Create the custom types and tags that the approved architecture names, each once. Nothing is deleted."""
    from fde_engine.platforms.fulcra.provision import provision

    found, rows = [], []
    for resource, status, id in provision(context, slug, dry_run):
        found.append(
            {"status": status, "base": resource.base, "name": resource.name, "needs": resource.needs, "id": id}
        )
        rows.append([status, ", ".join(resource.needs), resource.base, resource.name, id or ""])
    data = {"slug": slug, "dry_run": dry_run, "resources": found}
    if not rows:
        return Output(data, "There is nothing to create: no need names a base type as its Data type, or has Tags.")
    return Output(data, Table(["", "for", "kind", "name", "id"], rows))
