"""The `work` command."""

from typing import Annotated

from typer import Option

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import WORKERS
from fde_engine.delegation.work import Desk
from fde_engine.errors import UsageError
from fde_engine.session.context import Context
from fde_engine.workers.protocol import Delegate
from fde_engine.workers.registry import worker_named


def work_command(
    context: Context,
    worker: Annotated[list[str], Option(metavar="WORKER", help=f"{WORKERS}. Repeat to fall back.")],
    once: Annotated[bool, Option("--once", help="Do what is queued and exit, as on a scheduled wake.")] = False,
) -> Output:
    """Do the tasks that were delegated to this agent, and hand the work back."""
    workers = [found for name in worker if not isinstance(found := worker_named(name, context.settings), Delegate)]
    if len(workers) < len(worker):
        raise UsageError("`work` cannot pass a task on to a bus: worker.", f"Use one of {WORKERS}.")
    context.settings = context.settings.model_copy(
        update={"budget": None}
    )  # It is for the lead to stop handing out work.
    handled = Desk(context, workers).serve(once)
    return Output({"handled": [item._asdict() for item in handled]}, "\n".join("\t".join(item[:2]) for item in handled))
