"""`log --evidence`: all that was kept of an item's latest result."""

import json
from pathlib import Path
from typing import NamedTuple

from fde_engine.attempts.commands.artifacts import safe_names
from fde_engine.engagement.facts import Artifact, ResultRecorded
from fde_engine.engagement.state import Entry
from fde_engine.errors import Damaged, FdeError, UsageError
from fde_engine.files import write_atomically
from fde_engine.remedies import do
from fde_engine.runners.report import Test
from fde_engine.session.session import Session


class Evidence(NamedTuple):
    result: Entry[ResultRecorded]
    tests: list[Test]
    output: str


def latest_evidence(session: Session, typed: str) -> Evidence:
    """A part that the store has lost is warned of, and does not hold back the rest."""
    entry = _latest_result(session, typed)
    result = entry.fact
    names = _unless_lost(session, result.tests.names if result.tests else None, "The names of the tests")
    tests = [Test(*row[:3]) for row in json.loads(names)["tests"]] if names else []
    output = _unless_lost(session, result.output, "The whole output")
    return Evidence(entry, tests, output.decode(errors="replace") if output else result.tail)


def write_artifacts(session: Session, result: ResultRecorded, folder: Path) -> dict[Artifact, Path]:
    """Write the kept files into a folder. A command chose their names, so none may leave it or replace a file."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file.", "Name a folder.")
    if not result.artifacts:
        session.context.warn(f"The latest result of {result.item} kept no files, so nothing was written.")
    paths = {artifact: folder / name for artifact, name in safe_names(result.artifacts).items()}
    contents = {path: session.journal.blobs.read(artifact.blob) for artifact, path in paths.items()}
    for path, data in contents.items():
        is_inside = path.resolve().is_relative_to(folder.resolve())
        if not is_inside or (path.exists() and not (path.is_file() and path.read_bytes() == data)):
            raise FdeError("exists", f"Something else is at {path} already.", "Nothing was written. Name a new folder.")
    for path, data in contents.items():
        write_atomically(path, data)
    return paths


def _latest_result(session: Session, typed: str) -> Entry[ResultRecorded]:
    id = typed.strip().upper()
    if results := session.state.results.get(id):
        return results[-1]
    items = {item.id: item for item in session.engagement.items("VM")}
    if id not in items:
        hint = f"Use one of {', '.join(items)}." if items else "The plan has none yet."
        raise FdeError("unknown-item", f"There is no check or milestone '{typed}'.", hint)
    remedy = do("attest" if items[id].manual else "verify", session.slug, id)
    raise FdeError("no-result", f"{id} has no result yet.", remedy)


def _unless_lost(session: Session, blob: str | None, what: str) -> bytes | None:
    try:
        return session.blob(blob)
    except Damaged as error:
        session.context.warn(*error.as_notice(f"{what} cannot be shown:"))
        return None
