"""`status`, `next`, `resume`, `list` and `log`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from fde_engine.cli.output import Output, Table, indented
from fde_engine.cli.parameters import Slug, phase_named
from fde_engine.engagement import gates, spending
from fde_engine.engagement.lifecycle import PHASES
from fde_engine.engagement.state import State
from fde_engine.engagement.steps import Step, next_step
from fde_engine.operations import listing, opening, reading
from fde_engine.operations.context import Context


def status_command(context: Context, slug: Slug) -> Output:
    """Show the phase, the documents and what blocks the next move."""
    session = opening.read(context, slug)
    status = reading.status(session)
    if sys.stdout.isatty():
        from fde_engine.cli.dashboard import dashboard

        return Output(status, dashboard(session.engagement, status))
    lines = [f"{slug} — {status['title']}", f"phase: {status['phase']} (updated {status['updated_at']})"]
    lines += [f"  [{'x' if written else ' '}] {path}" for path, written in status["artifacts"].items()]
    lines.append(f"next: {status['next']}")
    if status["outcome"] == "stopped":
        lines.append(f"outcome: stopped: {session.state.visit.reason}")
    lines += cost_lines(session.state)
    lines += [f"question: {q['id']}, from {q['from']} about {q['task']}: {q['text']}" for q in status["questions"]]
    lines += [f"blocker: {blocker}" for blocker in gates.blockers(session.engagement)]
    lines += [f"{label}: {line}" for label in ("failure", "warning") for line in status[f"{label}s"]]
    return Output(status, "\n".join(indented(line) for line in lines))


def next_command(context: Context, slug: Slug) -> Output:
    """Give the one next step, with the instructions and context to do it."""
    session = opening.read(context, slug)
    step = reading.step(session, next_step(session.engagement))
    return Output(step, "".join(f"warning: {line}\n\n" for line in step["warnings"]) + step["instructions"])


def resume_command(
    context: Context,
    slug: Slug,
    checkout: Annotated[Path | None, Option(metavar="DIR", help="Also restore the code and the mirror there.")] = None,
) -> Output:
    """Print the brief from which any agent can continue."""
    notes = []
    if checkout:
        from fde_engine.operations.handing_over import take_over

        notes.append(take_over(context, slug, checkout))
    from fde_engine.operations import continuity

    session, bus = continuity.resume(context, slug)
    brief = reading.brief(session, bus.sections())
    return Output(
        reading.status(session) | bus.as_json() | {"brief": brief},
        "\n\n".join([brief, *notes, *reading.behind(session)]),
    )


def list_command(
    context: Context,
    phase: Annotated[
        list[str] | None,
        Option("--phase", metavar="PHASE", help="Only those in it. Can be repeated.", autocompletion=lambda: PHASES),
    ] = None,
) -> Output:
    """List the engagements in the store. At a terminal or with --json, it also says who each waits on."""
    phases = [phase_named(word) for typed in phase or () for word in typed.split(",")] or PHASES
    cards = [card for card in listing.list_engagements(context) if card.phase in phases]
    data = [card.values("format") for card in cards]
    if not sys.stdout.isatty():
        return Output(data, Table([], [[card.slug, card.phase, card.title] for card in cards]))
    rows = [[c.slug, c.title, "complete" if c.complete else c.phase, c.waiting_on, c.waiting_for] for c in cards]
    return Output(
        data,
        Table(["slug", "title", "phase", "waiting on", "to"], rows) if rows else "None is in that phase." * bool(phase),
    )


def log_command(
    context: Context,
    slug: Slug,
    attempt: Annotated[str, Option(metavar="ID", help="Print this attempt's transcript. `cost` lists them.")] = "",
) -> Output:
    """Show who did what and when."""
    session = opening.read(context, slug)
    if attempt:
        transcript = reading.transcript(session, attempt)
        return Output({"slug": slug, "attempt": attempt, "transcript": transcript}, transcript)
    for fault in session.engagement.local.faults:
        context.progress.say(f"The log is incomplete. {fault}")
    entries = reading.entries(session)
    return Output(entries, "\n".join(indented(f"{e['at']}  {e['actor']}  {e['text']}", "    ") for e in entries))


def cost_command(context: Context, slug: Slug) -> Output:
    """Show the tokens, cost and time of each attempt, with totals by phase and by model."""
    state = opening.read(context, slug).state
    attempts = spending.counted(state)
    groups = {
        "attempt": {f"{a.started.attempt} {a.started.task}": spending.total([a]) for a in attempts},
        "phase": spending.by_phase(state),
        "model": spending.by_model(state),
        "total": {"": spending.total(attempts)},
    }
    rows = [
        [f"{group} {name}".strip(), str(total.attempts), *total.describe()]
        for group, totals in groups.items()
        for name, total in totals.items()
    ]
    table = Table(["", "attempts", "tokens in", "tokens out", "time", "cost"], rows)
    return Output(reading.cost(state), table if attempts else "No worker has made an attempt.")


def cost_lines(state: State) -> list[str]:
    total = spending.total(spending.counted(state))
    return [f"cost: {total.describe_cost()}"] if total.attempts else []


def step_text(step: Step) -> str:
    return "\n".join([f"next: {step}", *(indented(f"  - {blocker}", "    ") for blocker in step.blockers)])
