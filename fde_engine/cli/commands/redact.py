"""The `redact` command."""

import sys
from functools import cache
from typing import Annotated

import typer
from typer import Option

from fde_engine.actions.redact import Redaction, redact
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.cli.removal import confirmed, declined, places_json, places_text
from fde_engine.errors import UsageError
from fde_engine.limits import REDACTED_BYTES
from fde_engine.session.context import Context
from fde_engine.store.journal.eraser import MARK
from fde_engine.text import counted, decode, well_formed


def redact_command(
    context: Context, slug: Slug, yes: Annotated[bool, Option("--yes", help="Remove it without asking.")] = False
) -> Output:
    """Remove a text, given on stdin, from all that is stored of an engagement."""
    context.require_person("redact")

    def agrees(found: Redaction) -> bool:
        shown = [f"{MARK} will take the text's place in {_where(found)}", *_notes(found)]
        return confirmed(context, shown, "Remove it?", _as_json(found))

    done = redact(context, slug, _text(), None if yes else agrees)
    if done is None:
        raise declined()
    outcome = "the text has been removed already." if done.is_empty else f"removed the text from {_where(done)}"
    lines = [f"{slug}: {outcome}", *_notes(done), "If it is a password or a key, change it too."]
    return Output({"slug": slug, **_as_json(done)}, "\n".join(lines))


@cache  # The command starts again if another writer overtakes it, and stdin can be read only once.
def _text() -> str:
    """It is no argument, since those are kept in the shell's history and shown in the list of processes."""
    if sys.stdin.isatty():
        text = well_formed(typer.prompt("The text to remove (one line, not shown)", hide_input=True, err=True))
    else:
        data = sys.stdin.buffer.read(REDACTED_BYTES + 1)
        if len(data) > REDACTED_BYTES:
            raise UsageError(f"The text is longer than {REDACTED_BYTES:,} bytes.", "Remove it in parts.")
        text = decode(data) or ""
    if not text.strip():
        raise UsageError("There is no text on stdin.", "Pipe it in, or run this at a terminal and type it.")
    return text.strip()


def _where(found: Redaction) -> str:
    counts = f"{counted(found.events, 'event')}, {counted(found.blobs, 'stored version')} and "
    return "\n  ".join([counts + counted(len(found.files), "file") + (":" if found.files else "."), *found.files])


def _notes(found: Redaction) -> list[str]:
    warning = "A command of the plan holds it. Put a variable in its place (`Env`), or the command will not work."
    return [*([warning] if found.in_commands else []), *places_text(found.out_of_reach)]


def _as_json(found: Redaction) -> dict[str, object]:
    return found._asdict() | places_json(found.out_of_reach)
