"""The `log` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fde_engine.actions import fact_json
from fde_engine.actions.log import attempt_transcript, log_entries
from fde_engine.actions.read_evidence import Evidence, latest_evidence, write_artifacts
from fde_engine.cli.output import Output, indented
from fde_engine.cli.parameters import Slug
from fde_engine.engagement.facts import Artifact
from fde_engine.errors import UsageError
from fde_engine.files import with_home
from fde_engine.rules.test_results import describe
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.session import Session
from fde_engine.session.under_way import under_way
from fde_engine.text import one_line


def log_command(
    context: Context,
    slug: Slug,
    attempt: Annotated[
        str,
        Option(metavar="ID", help="Print this attempt's transcript, and follow it while it runs. `cost` lists them."),
    ] = "",
    evidence: Annotated[
        str, Option(metavar="ID", help="Print the latest result of this check or milestone: tests, output and files.")
    ] = "",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="With --evidence, write the kept files here.")
    ] = None,
) -> Output:
    """Show who did what and when."""
    if attempt and evidence:
        raise UsageError("--attempt and --evidence cannot be used together.", "Give one of them.")
    if output and not evidence:
        raise UsageError("--output needs --evidence.", "Add --evidence with the id of a check or milestone.")
    session = open_to_read(context, slug)
    if attempt:
        return _attempt_output(session, attempt)
    for fault in session.engagement.local.faults:
        context.warn(f"The log is incomplete. {fault}")
    if evidence:
        return _evidence_output(session, evidence, output)
    entries = log_entries(session)
    lines = [indented(f"{entry['at']}  {entry['actor']}  {entry['text']}", "    ") for entry in entries]
    return Output(entries, "\n".join(lines))


def _attempt_output(session: Session, attempt: str) -> Output:
    transcript = attempt_transcript(session, attempt)
    found = next((one for one in under_way(session) if one.attempt.id == attempt), None)
    data = {"slug": session.slug, "attempt": attempt, "transcript": transcript}
    if found and found.folder.is_live:
        return Output(data | {"running": True}, found.folder.follow())
    if found and not transcript:
        session.context.warn(f"The attempt is open, and this machine has no transcript of it: {found.doing}.")
    return Output(data | {"running": False}, transcript)


def _evidence_output(session: Session, id: str, folder: Path | None) -> Output:
    found = latest_evidence(session, id)
    result = found.result.fact
    written = write_artifacts(session, result, with_home(folder).absolute()) if folder else {}
    data = {
        "slug": session.slug,
        "id": result.item,
        "at": found.result.at,
        "actor": found.result.actor,
        "result": fact_json(result),
        "tests": [test._asdict() for test in found.tests],
        "output": found.output,
        "files": [
            {"name": file.name, "size": file.size, "path": str(written[file]) if written else None}
            for file in result.artifacts
        ],
    }
    return Output(data, _evidence_text(found, written))


def _evidence_text(found: Evidence, written: dict[Artifact, Path]) -> str:
    result = found.result.fact
    lines = [
        f"{result.item} {'passed' if result.passed else 'failed'} ({describe(result)})",
        f"recorded: {found.result.at}, by {found.result.actor}",
    ]
    if result.commit:
        lines.append(f"commit: {result.commit[:10]}{'' if result.landed else ', of an attempt that was refused'}")
    if result.command:
        lines.append(indented(f"command: {result.command}"))
    lines += [f"test: {test.outcome:7} {one_line(test.name)}" for test in found.tests]
    for file in result.artifacts:
        place = f", written to {written[file]}" if written else ""
        lines.append(f"file: {one_line(file.name)} ({file.size:,} bytes){place}")
    if found.output.strip():
        lines.append(indented(f"{'note' if result.attested_by else 'output'}:\n{found.output.rstrip()}"))
    return "\n".join(lines)
