"""The `run` command."""

from typing import Annotated

from typer import Option

from fde_engine.actions.init import Beginning
from fde_engine.actions.next import describe_step
from fde_engine.actions.status import describe_status
from fde_engine.cli.lines import cost_lines, step_text, trouble_lines
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import (
    WORKERS,
    Branch,
    Encoding,
    Idea,
    Platform,
    Repo,
    Sandbox,
    Slug,
    Sources,
    Title,
    Workdir,
)
from fde_engine.cli.signals import terminating_as_interrupt
from fde_engine.progress import HaltReason
from fde_engine.remedies import Action
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules import deliveries
from fde_engine.rules.next_step import Step
from fde_engine.session.context import Context
from fde_engine.session.session import Session
from fde_engine.store.layout import check_slug


def run_command(
    context: Context,
    slug: Slug,
    sources: Sources = None,
    idea: Idea = None,
    encoding: Encoding = "",
    title: Title = "",
    platform: Platform = "",
    worker: Annotated[
        list[str] | None,
        Option(metavar="WORKER", help=f"{WORKERS}, bus:AGENT, none or ask. Repeat to fall back."),
    ] = None,
    budget: Annotated[
        float | None, Option(metavar="USD", min=0, help="Hand out no more work once the engagement has cost this.")
    ] = None,
    repo: Repo = None,
    branch: Branch = "",
    workdir: Workdir = None,
    retry: Annotated[
        list[str] | None, Option(metavar="ID", help="Allow more attempts at a task, or resume a cancelled one.")
    ] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Milestones at once. Default: 1, or one for each bus worker.")
    ] = None,
    wait: Annotated[bool, Option("--wait", help="Stay for delegated work, and for a client who has a link.")] = False,
    sandbox: Sandbox = None,
) -> Output:
    """Start or continue, and drive until a person is needed or it is complete."""
    from fde_engine.attempts.commands.sandbox_choice import choose_sandbox
    from fde_engine.run.loop import RunLoop, Start
    from fde_engine.run.scheduler import Scheduler
    from fde_engine.workers.choose import choose_workers

    check_slug(slug)
    choose_sandbox(context, sandbox)
    if budget is not None:
        context.settings = context.settings.model_copy(update={"budget": budget})
    guide = None
    if context.how == "terminal":
        from fde_engine.cli.terminal.guide import TerminalGuide

        guide = TerminalGuide(context)
    workers = choose_workers(context.settings, worker or (), guide.offer if guide else None)
    loop = RunLoop(context, slug, Scheduler(context, slug, workers, jobs), guide, wait)
    start = Start(Beginning(title, sources or (), idea, platform, encoding), repo, retry or (), branch, workdir)
    with terminating_as_interrupt():
        session, step = loop.run(start)
    return _where_it_stopped(session, step, loop.halted)


def _where_it_stopped(session: Session, step: Step, halted: HaltReason | None) -> Output:
    state = "complete" if step.kind == "complete" else "waiting"
    status = describe_status(session)
    data = {
        "slug": session.slug,
        "state": state,
        "phase": status["phase"],
        "next": describe_step(session, step),
        "halted": halted,
        **{key: status[key] for key in ("blockers", "failures", "warnings", "cost")},
    }
    lines = [f"{session.slug}: {state} (phase: {status['phase']})", *cost_lines(session.state), *trouble_lines(status)]
    if state == "waiting" or deliveries.open_rejection(session.state):
        lines.append(step_text(COMMAND_LINE.step(session.engagement, step)))
    elif deliveries.has_undelivered_code(session.state):
        lines.append(f"To hand it over to the client, run {COMMAND_LINE.reference(Action('deliver', session.slug))}.")
    return Output(data, "\n".join(lines))
