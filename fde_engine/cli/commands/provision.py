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

    done = provision(context, slug, dry_run)
    found = [{"status": status, "base": r.base, "name": r.name, "needs": r.needs, "id": id} for r, status, id in done]
    rows = [[status, ", ".join(r.needs), r.base, r.name, id or ""] for r, status, id in done]
    nothing = "There is nothing to create: no need names a base type as its Data type, or has Tags."
    table = Table(["", "for", "kind", "name", "id"], rows)
    return Output({"slug": slug, "dry_run": dry_run, "resources": found}, table if done else nothing)
