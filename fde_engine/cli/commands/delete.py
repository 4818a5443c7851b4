"""The `delete` command."""

from typing import Annotated

from typer import Option

from fde_engine.actions.delete import Deletion, delete
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.cli.removal import confirmed, declined, places_json, places_text
from fde_engine.session.context import Context
from fde_engine.text import counted


def delete_command(
    context: Context, slug: Slug, yes: Annotated[bool, Option("--yes", help="Delete it without asking.")] = False
) -> Output:
    """Erase an engagement from the store and from this machine. It shows what will go, and asks."""
    context.require_person("delete an engagement")

    def agrees(going: Deletion) -> bool:
        heading = f"This will delete '{slug}' ({going.title or 'what is left of it'}) from {context.store.name}:"
        return confirmed(context, [heading, *_lines(going)], "Delete it?", _as_json(going))

    gone = delete(context, slug, None if yes else agrees)
    if gone is None:
        raise declined()
    return Output({"slug": slug, **_as_json(gone)}, "\n".join([f"{slug}: deleted", *_lines(gone)]))


def _lines(going: Deletion) -> list[str]:
    lines = [
        f"{counted(going.events, 'event')}, with every answer, approval and result",
        f"{counted(going.blobs, 'stored version')} of files, output and saved code",
        f"{counted(going.files, 'file')} beside the journal, such as the documents and sources",
    ]
    if going.bus_files:
        lines.append(f"{counted(going.bus_files, 'file')} on the bus: tasks, reviews and checkpoints")
    if going.links:
        lines.append(f"{counted(going.links, 'link')} for clients")
    if going.has_lessons:
        lines.append("its lessons, in the playbook too")
    lines += [f"the mirror {root}" for root in going.mirrors]
    return [*(f"  - {line}" for line in lines), *places_text(going.out_of_reach)]


def _as_json(going: Deletion) -> dict[str, object]:
    return going._asdict() | places_json(going.out_of_reach)
