"""The `change` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fde_engine.actions import fact_json
from fde_engine.actions.change import Placement, Request, Taken, begin_next_round, change, withdraw
from fde_engine.actions.init import Beginning
from fde_engine.actions.next import describe_step
from fde_engine.cli.lines import commands_json, labelled, source_lines, step_text
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Branch, Encoding, Platform, Repo, Slug, Title, Workdir
from fde_engine.errors import UsageError
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.plan_commands import commands_text
from fde_engine.rules.next_step import next_step
from fde_engine.rules.warnings import plan_warnings
from fde_engine.session.context import Context


def change_command(
    context: Context,
    slug: Slug,
    text: Annotated[
        str | None,
        Argument(metavar="TEXT", help="The request or bug report. With none, the next that waits is begun."),
    ] = None,
    files: Annotated[
        list[Path] | None, Option("--from", metavar="FILE", help="A file that came with it. Can be repeated.")
    ] = None,
    encoding: Encoding = "",
    accept: Annotated[
        str | None, Option(metavar="COMMAND", help="A command that fails now, and passes once it is done.")
    ] = None,
    upkeep: Annotated[
        bool, Option("--upkeep", help="It changes no behaviour, so its command need not fail first.")
    ] = False,
    by: Annotated[str, Option(metavar="NAME", help="The person who asked for it.")] = "",
    repo: Repo = None,
    branch: Branch = "",
    workdir: Workdir = None,
    title: Title = "",
    platform: Platform = "",
    withdrawn: Annotated[
        str, Option("--withdraw", metavar="ID", help="Withdraw a request that waits, such as R3. TEXT says why.")
    ] = "",
) -> Output:
    """Take a request or a bug report, as the next round of an engagement or as a small job of its own."""
    if (text is None or withdrawn) and (files or accept is not None or upkeep or by):
        raise UsageError("--from, --accept, --upkeep and --by go with a new request.", "Give its words as TEXT.")
    if withdrawn:
        dropped = withdraw(context, slug, withdrawn, text or "")
        data = {"slug": slug, "request": dropped.id, "state": "withdrawn"}
        return Output(data, f"{slug}: {dropped.id} ({dropped.title}) is withdrawn")
    placement = Placement(repo, branch, workdir)
    if text is None:
        return _what_comes_next(begin_next_round(context, slug, placement))
    request = Request(text, files or (), accept, upkeep, by, encoding)
    return _what_comes_next(change(context, slug, request, placement, Beginning(title, platform=platform)))


def _what_comes_next(taken: Taken) -> Output:
    session, request = taken.session, taken.request
    engagement, step = session.engagement, next_step(session.engagement)
    has_begun = taken.has_begun
    data = {
        "slug": session.slug,
        "request": request.id,
        "state": "begun" if has_begun else "queued",
        "round": session.state.round,
        "phase": engagement.phase,
        "sources": [fact_json(source) for source in taken.sources],
        "commands": commands_json(engagement.commands),
        "next": describe_step(session, step),
    }
    if not has_begun:
        news = f"{request.id} is queued, behind the work and any requests that came before it"
    elif taken.is_new_engagement:
        news = f"started a small job for {request.id}"
    else:
        news = f"began round {request.number}, for {request.id}"
    lines = [f"{session.slug}: {news}", *source_lines(taken.sources)]
    if has_begun and step.kind == "approve":
        lines += ["The plan's commands:", commands_text(engagement.commands)]
        lines += labelled("warning", map(COMMAND_LINE.notice, plan_warnings(engagement)))
    if has_begun:
        lines.append(step_text(COMMAND_LINE.step(engagement, step._replace(blockers=()))))
    if has_begun and step.kind == "document":
        lines.append(f"Or have a worker do that: fde-engine run {session.slug} --worker WORKER")
    return Output(data, "\n".join(lines))
