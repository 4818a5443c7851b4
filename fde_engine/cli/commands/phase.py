"""The `phase` command."""

from typing import Annotated

from typer import Argument, Option

from fde_engine.actions.phase import Waiver, check_final_code, move
from fde_engine.cli.lines import moved_output, warn_unused
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Reason, Slug, phase_named
from fde_engine.errors import FdeError, UsageError
from fde_engine.phases import PHASES
from fde_engine.progress import CommandOver
from fde_engine.session.context import Context


def phase_command(
    context: Context,
    slug: Slug,
    phase: Annotated[
        str, Argument(metavar="PHASE", help=f"One of {', '.join(PHASES)}.", autocompletion=lambda: PHASES)
    ],
    reason: Reason = "",
    waive: Annotated[str | None, Option(metavar="REASON", help="Pass the present blockers, on the record.")] = None,
    waive_item: Annotated[
        list[str] | None, Option(metavar="ID", help="A check or milestone that the waiver also passes.")
    ] = None,
    by: Annotated[str, Option(metavar="NAME", help="The person who gave the waiver. Default: you.")] = "",
) -> Output:
    """Move one phase forward, through its gate, or back to any earlier phase."""
    try:
        target = phase_named(phase)
    except UsageError as error:  # The reference tool exits 1.
        raise FdeError("invalid-transition", f"invalid transition: {error.message}", error.remedy) from None
    if waive is None and (waive_item or by):
        raise UsageError(f"{'--waive-item' if waive_item else '--by'} needs a reason to waive.", 'Add --waive "why".')
    waiver = None if waive is None else Waiver(waive, waive_item or (), by)
    if target == "retro":
        for run in check_final_code(context, slug, waiver):
            context.progress.tell(CommandOver(run.result.item, run.result.passed, str(run)))
    moved = move(context, slug, target, reason, waiver)
    if waiver and not moved.waived:
        warn_unused(context, "--waive", "nothing stood in the way of this move, so no waiver is recorded")
    return moved_output(slug, moved)
