"""The `doctor` command."""

from typing import Annotated

from typer import Option

from fde_engine.actions.doctor import examine
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import AnySlug
from fde_engine.errors import UsageError
from fde_engine.session.context import Context


def doctor_command(
    context: Context,
    slug: AnySlug = "",
    accept_loss: Annotated[
        bool, Option("--accept-loss", help="Go on without the parts of SLUG's journal that are beyond repair.")
    ] = False,
    live: Annotated[
        bool, Option("--live", help="Instead, try what the engine assumes of Fulcra, in a scratch folder there.")
    ] = False,
) -> Output:
    """Check git, the workers, the login, the store and the journals, and mend views and index. Exits 1 on a problem."""
    if accept_loss and not slug:
        raise UsageError("--accept-loss is for one engagement.", "Name it: fde-engine doctor SLUG --accept-loss.")
    if live:
        if slug:
            raise UsageError("--live tries the account, not an engagement.", "Leave the slug out.")
        return _live(context)
    findings = list(examine(context, slug, accept_loss))
    healthy = all(finding.status != "problem" for finding in findings)
    text = "\n".join(f"{finding.status:8}{finding.subject}: {finding.message}" for finding in findings)
    data = {"ok": healthy, "findings": [finding._asdict() for finding in findings]}
    return Output(data, text, 0 if healthy else 1)


def _live(context: Context) -> Output:
    from fde_engine.actions.doctor_live import probe_account

    findings = probe_account(context)
    verdicts = {"ok": "Holds", "problem": "Does not hold", "unknown": "Not known"}
    lines = []
    for finding in findings:
        lines.append(f"{finding.status:8}{finding.subject}: {finding.message}")
        lines.append(f"{'':8}{verdicts[finding.status]}: {finding.assumption}.")
    holds = all(finding.status == "ok" for finding in findings)
    data = {"ok": holds, "findings": [finding._asdict() for finding in findings]}
    return Output(data, "\n".join(lines), 0 if holds else 1)
