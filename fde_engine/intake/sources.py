"""Putting source material into an engagement: each original, and its text beside it."""

import re
import unicodedata
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

from fde_engine.documents.catalog import DOCUMENT_PATHS, ORIGINALS
from fde_engine.documents.conflicted_copies import original_of
from fde_engine.engagement.facts import Fact, SourceAdded
from fde_engine.hashing import blob_id
from fde_engine.intake.extraction import Extraction
from fde_engine.session.session import Session
from fde_engine.store.names import folded


class Source(NamedTuple):
    name: str
    data: bytes
    extraction: Extraction


def record_sources(session: Session, sources: list[Source], *first: Fact) -> list[SourceAdded]:
    held = {source.blob for source in session.state.sources.values()}
    taken = {folded(path) for path in (*session.state.files, *DOCUMENT_PATHS, *session.mirror.paths())}
    facts = list(first)
    added = []
    for name, data, extraction in sources:
        if blob_id(data) in held:
            continue
        original, text_path = _free_paths(session, name, data, taken)
        held.add(blob_id(data))
        facts.append(session.revision(original, data))
        if extraction.text:
            facts.append(session.revision(text_path, extraction.text.encode()))
        text = text_path if extraction.text else None
        added.append(SourceAdded(original=original, blob=blob_id(data), text=text, warnings=extraction.warnings))
    session.record(*facts, *added)
    for source in added:
        for warning in source.warnings:
            session.context.warn(warning)
    return added


def original_of_source(session: Session, source: Source) -> str:
    """Where a source that has been recorded is kept."""
    blob = blob_id(source.data)
    return next(path for path, added in session.state.sources.items() if added.blob == blob)


def _free_paths(session: Session, name: str, data: bytes, taken: set[str]) -> tuple[str, str]:
    """Paths for an original and for its text that no other file has. They are added to `taken`."""
    file = _storable_name(name)
    for number in count(1):
        candidate = file if number == 1 else file.with_stem(f"{file.stem}-{number}")
        original, text = f"{ORIGINALS}/{candidate}", f"intake/{candidate}.md"
        # The user may have put the file among the mirror's originals before adding it.
        needed = [text] if session.mirror.read(original) == data else [original, text]
        if taken.isdisjoint(map(folded, needed)):
            session.look_at([original, text])
            if all(path in session.views and session.views[path] is None for path in needed):
                break
    taken.update([folded(original), folded(text)])
    return original, text


def _storable_name(name: str) -> PurePosixPath:
    """A name that is safe in every store, and that does not mark the source as a conflict."""
    name = unicodedata.normalize("NFC", original_of(name) or name)
    name = re.sub(r"[\\\x00-\x1f\x7f\ud800-\udfff]", "_", name).lstrip(".")
    file = PurePosixPath(name or "source")
    return file.with_stem(file.stem.encode()[:180].decode(errors="ignore"))
