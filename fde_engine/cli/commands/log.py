"""The `log` command."""

from typing import Annotated

from typer import Option

from fde_engine.actions.log import attempt_transcript, log_entries
from fde_engine.cli.output import Output, indented
from fde_engine.cli.parameters import Slug
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


def log_command(
    context: Context,
    slug: Slug,
    attempt: Annotated[str, Option(metavar="ID", help="Print this attempt's transcript. `cost` lists them.")] = "",
) -> Output:
    """Show who did what and when."""
    session = open_to_read(context, slug)
    if attempt:
        transcript = attempt_transcript(session, attempt)
        return Output({"slug": slug, "attempt": attempt, "transcript": transcript}, transcript)
    for fault in session.engagement.local.faults:
        context.warn(f"The log is incomplete. {fault}")
    entries = log_entries(session)
    lines = [indented(f"{entry['at']}  {entry['actor']}  {entry['text']}", "    ") for entry in entries]
    return Output(entries, "\n".join(lines))
