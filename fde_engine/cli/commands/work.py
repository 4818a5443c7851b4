"""The `work` command."""

from typing import Annotated

from typer import Option

from fde_engine.attempts.commands.sandbox_choice import choose_sandbox
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import WORKERS
from fde_engine.cli.signals import terminating_as_interrupt
from fde_engine.delegation.desk import Desk
from fde_engine.delegation.work_loop import WorkLoop
from fde_engine.errors import UsageError
from fde_engine.session.context import Context
from fde_engine.workers.protocol import Delegate
from fde_engine.workers.registry import worker_named


def work_command(
    context: Context,
    worker: Annotated[list[str], Option(metavar="WORKER", help=f"{WORKERS}. Repeat to fall back.")],
    role: Annotated[
        list[str] | None, Option("--role", metavar="ROLE", help="Hold this role, and do its work too. Can be repeated.")
    ] = None,
    once: Annotated[bool, Option("--once", help="Do what is queued and exit, as on a scheduled wake.")] = False,
    sandbox: Annotated[bool, Option("--sandbox", help="Confine the plan's commands and the workers.")] = False,
) -> Output:
    """Do the tasks that were delegated to this agent, and hand the work back."""
    if sandbox or context.settings.sandbox:
        choose_sandbox(context, True)
    workers = []
    for name in worker:
        found = worker_named(name, context.settings)
        if isinstance(found, Delegate):
            raise UsageError("`work` cannot pass a task on to a bus: worker.", f"Use one of {WORKERS}.")
        workers.append(found)
    # A budget is the lead's, who enforces it by handing out no more work.
    context.settings = context.settings.model_copy(update={"budget": None})
    with terminating_as_interrupt():
        handled = WorkLoop(Desk(context, workers, role or ())).run(once)
    lines = [f"{item.ticket}\t{item.outcome}" for item in handled]
    return Output({"handled": [item._asdict() for item in handled]}, "\n".join(lines))
