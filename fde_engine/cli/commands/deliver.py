"""The `deliver` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fde_engine.cli.lines import labelled
from fde_engine.cli.output import Output, indented
from fde_engine.cli.parameters import WORKERS, Repo, Sandbox, Slug
from fde_engine.errors import UsageError
from fde_engine.remedies import Action
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session.context import Context

if TYPE_CHECKING:
    from fde_engine.actions.deliver import HandedOver


def deliver_command(
    context: Context,
    slug: Slug,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Default: SLUG-delivery, with the round's number.")
    ] = None,
    push: Annotated[bool, Option("--push", help="Push the work branch, and open the pull request.")] = False,
    worker: Annotated[str, Option(metavar="NAME", help=f"Who writes or mends the runbook: {WORKERS}.")] = "",
    repo: Repo = None,
    sandbox: Sandbox = None,
) -> Output:
    """Write the client's pack: the code, its runbook, what changed, the evidence and what is unproven."""
    from fde_engine.actions.deliver import Order, deliver
    from fde_engine.attempts.commands.sandbox_choice import choose_sandbox
    from fde_engine.workers.choose import NOBODY
    from fde_engine.workers.protocol import Delegate
    from fde_engine.workers.registry import worker_named

    choose_sandbox(context, sandbox)
    author = None if worker in ("", NOBODY) else worker_named(worker, context.settings)
    if isinstance(author, Delegate):
        raise UsageError("The runbook cannot be delegated over the bus.", "Name a worker on this machine.")
    order = Order(output, push, repo, author)
    if context.how == "terminal":
        from fde_engine.cli.terminal.delivery import guide_delivery

        done = guide_delivery(context, slug, order, may_ask_for_runbook=not worker)
    else:
        done = deliver(context, slug, order)
    advice = [COMMAND_LINE.notice(done.runbook_advice).replace("\n ", "\n")] if done.runbook_advice else []
    return Output({"slug": slug, **done.as_json(), "warnings": advice}, "\n".join(_lines(slug, done, advice)))


def _lines(slug: str, done: "HandedOver", advice: list[str]) -> list[str]:
    delivery = done.delivery
    lines = [f"{slug}: {delivery.describe()}", f"wrote {done.folder}"]
    if delivery.runbook_test:
        for step in delivery.runbook_test.fact.steps:
            lines.append(f"runbook: {step.section}, line {step.line}: {step.outcome}. {step.note}".rstrip())
    lines += labelled("unfinished", done.points.unfinished)
    lines += labelled("unproven", done.points.unproven) + labelled("left out", done.points.left_out)
    if delivery.push:
        pushed = delivery.push.fact
        lines.append(f"this commit has been pushed to {pushed.branch} on {pushed.remote}")
        lines += [f"pull request: {pushed.request}"] if pushed.request else []
    lines += labelled("warning", advice)
    if delivery.status == "delivered":
        lines.append(f"Once the client accepts it, run {COMMAND_LINE.reference(Action('approve', slug, 'delivery'))}.")
    return [indented(line) for line in lines]
