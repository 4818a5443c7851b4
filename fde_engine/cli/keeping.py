"""`park`, `copy` and `doctor`."""

from typing import Annotated

from typer import Option

from fde_engine.cli.output import Output
from fde_engine.cli.parameters import AnySlug, Repo, Slug
from fde_engine.errors import UsageError
from fde_engine.operations import copying, doctor, handing_over
from fde_engine.operations.context import Context
from fde_engine.views.log import hand_over


def park_command(
    context: Context,
    slug: Slug,
    actions: Annotated[
        list[str] | None, Option("--next", metavar="TEXT", help="A next action. Can be repeated.")
    ] = None,
    question: Annotated[list[str] | None, Option(metavar="TEXT", help="An open question. Can be repeated.")] = None,
    repo: Repo = None,
    remote: Annotated[
        str, Option(metavar="URL", help="A git remote that holds the history, so that the store need not.")
    ] = "",
) -> Output:
    """Hand over: push the mirror, save the committed code in the store, and say what comes next."""
    parked, pushed, commit = handing_over.park(context, slug, actions or (), question or (), repo, remote)
    lines = [f"{slug}: parked{f', with the code at {commit[:10]}' if commit else ''}", *hand_over(parked)]
    return Output({"slug": slug, **parked.values("kind"), "pushed": pushed, "commit": commit}, "\n".join(lines))


def copy_command(
    context: Context, slug: Slug, to: Annotated[str, Option(metavar="STORE", help="A folder, or fulcra.")]
) -> Output:
    """Copy an engagement to another store. Repeating it brings over what is new."""
    copied = copying.copy(context, slug, to)
    return Output({"slug": slug, **copied._asdict()}, f"{slug}: copied {copied.events} event(s) to {copied.to}")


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
    findings = list(doctor.examine(context, slug, accept_loss))
    healthy = all(finding.status != "problem" for finding in findings)
    text = "\n".join(f"{finding.status:8}{finding.subject}: {finding.message}" for finding in findings)
    return Output({"ok": healthy, "findings": [finding._asdict() for finding in findings]}, text, int(not healthy))


def _live(context: Context) -> Output:
    from fde_engine.operations import probing

    findings = probing.examine(context)
    verdicts = {"ok": "Holds", "problem": "Does not hold", "unknown": "Not known"}
    lines = (f"{f.status:8}{f.subject}: {f.message}\n{'':8}{verdicts[f.status]}: {f.assumption}." for f in findings)
    holds = all(finding.status == "ok" for finding in findings)
    return Output({"ok": holds, "findings": [f._asdict() for f in findings]}, "\n".join(lines), int(not holds))
