"""`init` and `add`: starting an engagement and giving it source material."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fde_engine import limits
from fde_engine.engagement.documents import DOCUMENT_PATHS, ORIGINALS
from fde_engine.engagement.events import Fact, SourceAdded, Started
from fde_engine.engagement.hashing import blob_id
from fde_engine.errors import FdeError
from fde_engine.intake.extract import Extraction, extract
from fde_engine.operations import opening, reconciling
from fde_engine.operations.context import Context, required
from fde_engine.operations.session import Session
from fde_engine.stores.layout import check_slug
from fde_engine.views.templates import one_line


class Source(NamedTuple):
    name: str
    data: bytes
    extraction: Extraction


def init(context: Context, slug: str, title: str, files: Sequence[Path], idea: str | None) -> list[SourceAdded]:
    check_slug(slug)
    sources = _read(files, idea)
    with context.store.lock(slug):
        session = Session(context, slug)
        if opening.exists(session):
            hint = f"Continue it with `fde-engine run {slug}`, or choose another slug."
            raise FdeError("exists", f"engagement '{slug}' already exists.", hint)
        if note := context.left_behind(slug.__eq__):
            context.progress.say(note)
        added = _record(session, sources, Started(title=one_line(title) or slug))
        reconciling.reconcile(session)
        opening.finish(session, "make")
    return added


def add(context: Context, slug: str, files: Sequence[Path], idea: str | None) -> list[SourceAdded]:
    """A source that the engagement already holds is left out, so repeating a command adds nothing."""
    sources = _read(files, idea)
    with opening.edit(context, slug) as session:
        return _record(session, sources)


def read_file(path: Path) -> bytes:
    try:
        hint = "Split it, or export it without its pictures and videos."
        limits.check(path, path.stat().st_size, limits.FILE_BYTES, "bytes", hint)
        return path.read_bytes()
    except OSError as error:
        raise FdeError(
            "unreadable-source", f"Cannot read {path}: {error.strerror}.", "Name a file that exists."
        ) from None


def _read(files: Sequence[Path], idea: str | None) -> list[Source]:
    """Everything is read before anything is recorded, so that one bad file leaves no trace of the others."""
    named = [(path.name, read_file(path)) for path in files]
    if idea is not None:
        named.append(("idea.txt", f"{required(idea, '--idea')}\n".encode()))
    return [Source(name, data, extract(name, data)) for name, data in named]


def _record(session: Session, sources: list[Source], *first: Fact) -> list[SourceAdded]:
    held = {source.blob for source in session.state.sources.values()}
    taken = {path.casefold() for path in (*session.state.files, *DOCUMENT_PATHS, *session.mirror.paths())}
    facts, added = list(first), []
    for name, data, extraction in sources:
        if blob_id(data) in held:
            continue
        original, text = _free_paths(session, name, data, taken)
        held.add(blob_id(data))
        facts.append(session.revision(original, data))
        if extraction.text:
            facts.append(session.revision(text, extraction.text.encode()))
        added.append(
            SourceAdded(
                original=original, blob=blob_id(data), text=extraction.text and text, warnings=extraction.warnings
            )
        )
    session.record(*facts, *added)
    for warning in (warning for source in added for warning in source.warnings):
        session.context.progress.say(warning)
    return added


def _free_paths(session: Session, name: str, data: bytes, taken: set[str]) -> tuple[str, str]:
    plain = re.sub(r"[\\\x00-\x1f\x7f\ud800-\udfff]", "_", unicodedata.normalize("NFC", name)).lstrip(".")
    file = PurePosixPath(plain or "source")
    file = file.with_stem(file.stem.encode()[:180].decode(errors="ignore"))
    for number in count(1):
        candidate = file.with_stem(f"{file.stem}-{number}") if number > 1 else file
        paths = (f"{ORIGINALS}/{candidate}", f"intake/{candidate}.md")
        # The user may have put the file among the mirror's originals before adding it.
        claimed = paths[1:] if session.mirror.read(paths[0]) == data else paths
        if not any(path.casefold() in taken for path in claimed):
            session.look_at(paths)
            if all(session.views[path] is None for path in claimed):
                break
    taken.update(path.casefold() for path in paths)
    return paths
