"""Approvals, evidence and moves."""

from typing import Annotated

import typer
from typer import Argument, Option

from fde_engine.cli.output import Output, indented
from fde_engine.cli.parameters import By, Repo, Slug, phase_named
from fde_engine.engagement import evidence
from fde_engine.engagement.events import Gate, PhaseEntered
from fde_engine.engagement.items import Item
from fde_engine.engagement.lifecycle import PHASES
from fde_engine.engagement.observations import mode
from fde_engine.errors import FdeError, UsageError
from fde_engine.operations import approving, moving, opening, verifying
from fde_engine.operations.context import Context
from fde_engine.text import printable

GateName = Annotated[Gate, Argument(metavar="architecture|plan|verification", case_sensitive=False, help="The gate.")]
Reason = Annotated[str, Option(metavar="TEXT", help="Why, for whoever comes next.")]

TRUST_SCOPE = "They run the engagement's code, now and as it changes, with your permissions."


def approve_command(
    context: Context,
    slug: Slug,
    gate: GateName,
    by: By,
    note: Annotated[str, Option(metavar="TEXT", help="What they said with it.")] = "",
) -> Output:
    """Record a person's approval of a document as it stands. For the plan, this trusts its commands here."""
    approval, commands, blockers, notes = approving.approve(context, slug, gate, by, note)
    lines = [f"{slug}: {gate} approved by {approval.by}"]
    if commands:
        lines += ["These commands may now run on this machine:", commands_text(commands)]
    lines += [indented(f"blocker: {blocker}") for blocker in blockers]
    lines += [f"warning: {note}" for note in notes]
    data = {"slug": slug, **approval.values("kind"), "commands": _commands(commands), "warnings": notes}
    return Output(data | {"blockers": [blocker.as_json() for blocker in blockers]}, "\n".join(lines))


def reject_command(context: Context, slug: Slug, gate: GateName, reason: Reason, by: By = "") -> Output:
    """Send a document back to its author, and withdraw any approval of it."""
    approving.reject(context, slug, gate, by, reason)
    return Output({"slug": slug, "gate": gate, "reason": reason}, f"{slug}: {gate} rejected")


def trust_command(
    context: Context, slug: Slug, yes: Annotated[bool, Option("--yes", help="Trust them without asking.")] = False
) -> Output:
    """Show the plan's commands, and allow them to run on this machine."""
    context.require_person("trust")
    session = opening.read(context, slug)
    commands = session.engagement.commands
    if not commands:
        raise FdeError("nothing-to-run", "The plan has no commands to trust.", f"See `fde-engine next {slug}`.")
    if not (yes or session.engagement.trusted):
        shown = f"The plan's commands are not trusted on this machine:\n{commands_text(commands)}\n{TRUST_SCOPE}"
        if context.how != "terminal" or not typer.confirm(f"{printable(shown)}\nTrust them?", err=True):
            raise FdeError("untrusted", shown, "To allow them, add --yes.", commands=_commands(commands))
    approving.trust(context, session)
    text = f"{slug}: these commands may run on this machine:\n{commands_text(commands)}"
    return Output({"slug": slug, "trusted": True, "commands": _commands(commands)}, text)


def verify_command(
    context: Context,
    slug: Slug,
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="Default: all of this phase's.")] = None,
    repo: Repo = None,
) -> Output:
    """Run checks or Accept commands on the committed code, and record the results. Exits 1 on a failure."""
    proofs = verifying.verify(context, slug, ids or (), repo)
    passed = all(proof.result.passed for proof in proofs)
    lines = [
        f"{proof.result.item} passed ({proof.result.seconds:g} s)" if proof.result.passed else indented(str(proof))
        for proof in proofs
    ]
    lines += [f"{proof.result.item} data mode: {mode(proof.result)}" for proof in proofs if proof.result.observed]
    results = [
        proof.result.values("kind") | {"output": proof.output, "data_mode": mode(proof.result)} for proof in proofs
    ]
    return Output({"slug": slug, "passed": passed, "results": results}, "\n".join(lines), int(not passed))


def attest_command(
    context: Context,
    slug: Slug,
    id: Annotated[str, Argument(metavar="ID", help="A manual check.")],
    by: By,
    failed: Annotated[bool, Option("--failed", help="It was done, and did not pass.")] = False,
    note: Annotated[str, Option(metavar="TEXT", help="What was seen.")] = "",
    repo: Repo = None,
) -> Output:
    """Sign off a manual check."""
    result = verifying.attest(context, slug, id, by, not failed, note, repo)
    text = f"{result.item} {'failed' if failed else 'passed'} ({evidence.describe(result)})"
    return Output({"slug": slug, **result.values("kind")}, text)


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
        raise FdeError("invalid-transition", f"invalid transition: {error.message}", error.hint) from None
    return _moved(slug, moving.move(context, slug, target, reason, waive, waive_item or (), by))


def stop_command(context: Context, slug: Slug, reason: Reason) -> Output:
    """End the work early and go to the retro."""
    return _moved(slug, moving.stop(context, slug, reason))


def commands_text(commands: list[Item]) -> str:
    return "\n".join(indented(f"  {item.id}: {item.command}", "      ") for item in commands)


def _commands(commands: list[Item]) -> list[dict[str, str]]:
    return [{"id": item.id, "command": item.command} for item in commands]


def _moved(slug: str, move: PhaseEntered) -> Output:
    waived = list(move.waived.values())
    data = {"slug": slug, "from": move.source, "phase": move.phase, "stopped": move.stopped, "waived": waived}
    return Output(data, "\n".join([f"{slug}: phase -> {move.phase}", *(f"waived: {line}" for line in waived)]))
