"""`delegate`, `work`, `collect`, `tasks`, `review` and `stash`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import WORKERS, Repo, Slug
from fde_engine.coord import stash
from fde_engine.engagement.events import ReviewPolicySet
from fde_engine.engagement.steps import next_step
from fde_engine.errors import UsageError
from fde_engine.operations import collecting, delegating, integration, notifying, opening, reviewing, roster, working
from fde_engine.operations.context import Context
from fde_engine.workers.protocol import Delegate
from fde_engine.workers.registry import worker_named


def delegate_command(
    context: Context,
    slug: Slug,
    to: Annotated[str, Option(metavar="AGENT", help="The agent's name on the bus.")],
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="Documents, prototype or milestones. Default: all ready.")
    ] = None,
    repo: Repo = None,
) -> Output:
    """Give work that is ready to another agent."""
    given = delegating.delegate(context, slug, ids or (), to, repo)
    data = [{"task": attempt.task, "to": to, "attempt": attempt.attempt, "ticket": attempt.ticket} for attempt in given]
    return Output({"slug": slug, "delegated": data}, "\n".join(f"{a.task}\t{to}\t{a.ticket}" for a in given))


def work_command(
    context: Context,
    worker: Annotated[list[str], Option(metavar="WORKER", help=f"{WORKERS}. Repeat to fall back.")],
    once: Annotated[bool, Option("--once", help="Do what is queued and exit, as on a scheduled wake.")] = False,
) -> Output:
    """Do the tasks that were delegated to this agent, and hand the work back."""
    workers = [found for name in worker if not isinstance(found := worker_named(name, context.settings), Delegate)]
    if len(workers) < len(worker):
        raise UsageError("`work` cannot pass a task on to a bus: worker.", f"Use one of {WORKERS}.")
    context.settings = context.settings.replace(budget=None)  # It is for the lead to stop handing out work.
    handled = working.Desk(context, workers).serve(once)
    return Output({"handled": [item._asdict() for item in handled]}, "\n".join("\t".join(item[:2]) for item in handled))


def collect_command(context: Context, slug: Slug, repo: Repo = None) -> Output:
    """Take in responses, questions and verdicts, and judge the work that came back."""
    with opening.edit(context, slug, push=True) as session:
        if repo:
            integration.find_repo(session, repo)
    news = collecting.collect(session)
    collecting.send_back(context, slug)
    session = opening.read(context, slug)
    notifying.notify(session)
    step = str(next_step(session.engagement))
    text = "\n".join([*("\t".join(item) for item in news), f"next: {step}"])
    return Output({"slug": slug, "collected": [item._asdict() for item in news], "next": step}, text)


def tasks_command(context: Context, slug: Slug) -> Output:
    """Show who holds what, for how long, and whether they are still present."""
    held = roster.holdings(opening.read(context, slug))
    lines = [
        f"{h.task}\t{h.agent}\t{h.status}\theld {_minutes(h.held_seconds)}\t{h.presence}"
        + (f"\tlease {_minutes(h.lease_seconds_left)}" if h.lease_seconds_left else "")
        for h in held
    ]
    return Output([holding._asdict() for holding in held], "\n".join(lines))


def review_command(
    context: Context,
    slug: Slug,
    subject: Annotated[
        str, Argument(metavar="DOC", help="A document's name or a milestone's id.", show_default=False)
    ] = "",
    reviewer: Annotated[list[str] | None, Option(metavar="AGENT", help="Who reviews. Can be repeated.")] = None,
    require: Annotated[
        bool | None, Option("--require/--no-require", help="Make review part of the gates, or (--no-require) not.")
    ] = None,
    different_model: Annotated[
        bool, Option("--different-model", help="Require it, and count only a model other than the author's.")
    ] = False,
) -> Output:
    """Ask another agent for a verdict on a document or a milestone, or make review part of the gates."""
    reviewers = tuple(name.strip() for name in reviewer or ())
    setting = require is not None or different_model
    if (subject and not reviewers) or not (subject or setting):
        raise UsageError("There is nothing to do.", "Give DOC and --reviewer AGENT, or --require.")
    lines = []
    if setting:
        policy = ReviewPolicySet(required=require is not False, different_model=different_model, reviewers=reviewers)
        reviewing.set_policy(context, slug, policy)
        lines.append(f"{slug}: review is {'required' if policy.required else 'not required'}")
    asked = [reviewing.request(context, slug, subject, name) for name in reviewers if subject]
    lines += [f"{request.subject}\t{request.reviewer}\t{request.head}" for request in asked]
    return Output({"slug": slug, "requested": [request.values("kind") for request in asked]}, "\n".join(lines))


def stash_command(
    context: Context,
    action: Annotated[Literal["push", "pull", "list"], Argument(metavar="push|pull|list", help="What to do.")],
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="To push, or to pull. Default: pull all.")
    ] = None,
    folder: Annotated[Path, Option("--dir", metavar="DIR", help="Where to pull to. Default: here.")] = Path(),
) -> Output:
    """Keep this agent's scripts in the store, across resets of its machine."""
    team = context.team()
    if action == "list":
        entries = stash.entries(team)
        return Output(entries, "\n".join(f"{entry['name']}\t{entry['size']}" for entry in entries))
    if action == "push" and not files:
        raise UsageError("There is nothing to push.", "Name the files.")
    if action == "push":
        names = stash.push(team, [Path(file) for file in files or ()], context.allow_secrets)
    else:
        names = stash.pull(team, files or (), folder)
    return Output({f"{action}ed": names}, f"{action}ed: {', '.join(names) or '(nothing)'}")


def _minutes(seconds: int) -> str:
    return f"{seconds} s" if seconds < 120 else f"{seconds // 60} min"
