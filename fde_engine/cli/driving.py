"""`run`, `init`, `add` and `sync`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import WORKERS, Idea, Repo, Slug, Sources, Title
from fde_engine.cli.reading import cost_lines, step_text
from fde_engine.engagement.events import SourceAdded
from fde_engine.errors import UsageError
from fde_engine.operations import intake, reading, syncing
from fde_engine.operations.context import Context
from fde_engine.stores.layout import ENGAGEMENTS, check_slug


def run_command(
    context: Context,
    slug: Slug,
    sources: Sources = None,
    idea: Idea = None,
    title: Title = "",
    worker: Annotated[
        list[str] | None,
        Option(metavar="WORKER", help=f"{WORKERS}, bus:AGENT, none or ask. Repeat to fall back."),
    ] = None,
    budget: Annotated[
        float | None, Option(metavar="USD", min=0, help="Hand out no more work once the engagement has cost this.")
    ] = None,
    repo: Repo = None,
    retry: Annotated[
        list[str] | None, Option(metavar="ID", help="Allow more attempts at a document, the prototype or a milestone.")
    ] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Milestones at once. Default: 1, or one for each bus worker.")
    ] = None,
    wait: Annotated[bool, Option("--wait", help="Stay until delegated work comes back, as at a terminal.")] = False,
) -> Output:
    """Start or continue, and drive until a person is needed or it is complete."""
    from fde_engine.operations.crew import Crew
    from fde_engine.operations.driver import Driver, Start
    from fde_engine.operations.hiring import hire

    check_slug(slug)
    if budget is not None:
        context.settings = context.settings.replace(budget=budget)
    guide = None
    if context.how == "terminal":
        from fde_engine.cli.guide import TerminalGuide

        guide = TerminalGuide(context)
    crew = Crew(context, slug, hire(context, worker or (), guide.offer if guide else None), jobs)
    driver = Driver(context, slug, crew, guide, wait or guide is not None)
    session, step = driver.run(Start(title, sources or (), idea, repo, retry or ()))
    state = "complete" if step.kind == "complete" else "waiting"
    described, status = reading.step(session, step), reading.status(session)
    data = {"slug": slug, "state": state, "phase": status["phase"], "next": described, "halted": driver.halted}
    data |= {key: status[key] for key in ("blockers", "failures", "warnings", "cost")}
    lines = [f"{slug}: {state} (phase: {status['phase']})", *cost_lines(session.state)]
    lines += [f"{label}: {line}" for label in ("failure", "warning") for line in status[f"{label}s"]]
    return Output(data, "\n".join(lines if state == "complete" else [*lines, step_text(step)]))


def init_command(context: Context, slug: Slug, title: Title = "", sources: Sources = None, idea: Idea = None) -> Output:
    """Start an engagement."""
    added = intake.init(context, slug, title, sources or (), idea)
    mirror = (
        f"Its documents are mirrored in ./fde/{slug}/. Go on with `fde-engine run {slug}` or `fde-engine next {slug}`."
    )
    data = {"slug": slug, "phase": "intake", "sources": [source.values("kind") for source in added]}
    return Output(
        data, "\n".join([f"initialized {slug} (phase: intake) at {ENGAGEMENTS}/{slug}/", *_lines(added), mirror])
    )


def add_command(
    context: Context,
    slug: Slug,
    files: Annotated[list[Path] | None, Argument(metavar="FILE...", help="Decks, plans or other sources.")] = None,
    idea: Idea = None,
) -> Output:
    """Add source material."""
    if not files and idea is None:
        raise UsageError("There is nothing to add.", "Name a file, or give --idea TEXT.")
    added = intake.add(context, slug, files or (), idea)
    data = {"slug": slug, "sources": [source.values("kind") for source in added]}
    return Output(data, "\n".join(_lines(added)) or "Nothing was added: the engagement holds that already.")


def sync_command(
    context: Context,
    slug: Slug,
    direction: Annotated[Literal["push", "pull"], Argument(metavar="push|pull", help="To the store, or from it.")],
    folder: Annotated[Path | None, Option("--dir", metavar="DIR", help="The mirror. Default: fde/SLUG.")] = None,
) -> Output:
    """Exchange edits between the mirror and the store, three-way. Exits 1 on a conflict."""
    moved, unchanged, conflicts, skipped = syncing.sync(context, slug, direction, folder)
    lines = [f"{direction}ed: {', '.join(moved) or '(nothing)'} (skipped {unchanged} unchanged)"]
    if skipped:
        lines.append(f"left out: {', '.join(skipped)}")
    lines += [f"conflict: {path} holds both edits. Keep what is right, then push." for path in conflicts]
    data = {"slug": slug, f"{direction}ed": moved, "unchanged": unchanged, "conflicts": conflicts, "skipped": skipped}
    return Output(data, "\n".join(lines), int(bool(conflicts)))


def _lines(added: list[SourceAdded]) -> list[str]:
    return [
        f"added {source.original}, {f'its text in {source.text}' if source.text else 'which holds no text'}"
        for source in added
    ]
