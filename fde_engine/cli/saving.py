"""A short command's writes are one batch, and its result is printed only once that is saved."""

from collections.abc import Callable
from contextlib import suppress

from fde_engine.cli.output import Output
from fde_engine.errors import Unreachable
from fde_engine.session.context import Context
from fde_engine.store.batching import Overtaken

REPEATS = 20


def run_and_save(work: Callable[[Context], Output], new_context: Callable[[], Context], only_reads: bool) -> Output:
    """A command that another writer overtook has saved nothing, so it decides again on what the store now holds."""
    for _ in range(REPEATS):
        with suppress(Overtaken):
            return _run_once(work, new_context(), only_reads)
    return _run_once(work, new_context(), only_reads)


def _run_once(work: Callable[[Context], Output], context: Context, only_reads: bool) -> Output:
    output = None
    try:
        with context.one_batch():
            output = work(context)
    except Unreachable as error:
        if output is None or not only_reads:
            raise
        if context.has_recorded:  # What it found on the way is found again by the next command.
            context.warn(error.message)
    return output
