"""Putting source material into an engagement: each original, and its text beside it."""

import re
import unicodedata
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

from fde_engine.documents.catalog import DOCUMENT_PATHS, ORIGINALS, PICTURES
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
    """A source that is held already is left out, unless more can be read from it now."""
    held = {source.blob: source for source in session.state.sources.values()}
    taken = {folded(path) for path in (*session.state.files, *DOCUMENT_PATHS, *session.mirror.paths())}
    facts = list(first)
    added: dict[str, SourceAdded] = {}
    for source in sources:
        blob, extraction = blob_id(source.data), source.extraction
        earlier = held.get(blob)
        if blob in added or (earlier and not _is_read_better(session, earlier, extraction)):
            continue
        if earlier:
            original = earlier.original
        else:
            if source.name.startswith("."):  # It is stored without the dot, by which the guard knows `.env`.
                session.context.guard.check_file(f"{ORIGINALS}/{source.name}", b"", lambda: None)
            original = _free_original(session, source, taken)
            facts.append(session.revision(original, source.data))
        text, pictures = _text_path(original), _picture_files(original, extraction)
        session.look_at([text, *pictures])
        if extraction.text:
            facts.append(session.revision(text, extraction.text.encode()))
        facts += [session.revision(path, data) for path, data in pictures.items()]
        added[blob] = SourceAdded(
            original=original,
            blob=blob,
            text=text if extraction.text else None,
            warnings=extraction.warnings,
            summary=extraction.summary,
            pictures=tuple(pictures),
            machine_read=extraction.machine_read,
            encoding=extraction.encoding,
        )
    session.record(*facts, *added.values())
    for fact in added.values():
        for warning in fact.warnings:
            session.context.warn(warning)
    return list(added.values())


def _is_read_better(session: Session, earlier: SourceAdded, extraction: Extraction) -> bool:
    """Its encoding has been named, tesseract has been installed, or its text or pictures could not be read before."""
    if (extraction.text and not earlier.text) or (extraction.pictures and not earlier.pictures):
        return True
    if extraction.machine_read and not earlier.machine_read:
        return True
    if not extraction.text or extraction.encoding in ("", earlier.encoding):
        return False
    path, blob = _text_path(earlier.original), blob_id(extraction.text.encode())
    # If the same text was read the first time, a difference is someone's correction, which stays.
    return blob != session.state.blob(path) and bool(earlier.encoding or not session.state.has_held(path, blob))


def original_of_source(session: Session, source: Source) -> str:
    """Where a source that has been recorded is kept."""
    blob = blob_id(source.data)
    return next(path for path, added in session.state.sources.items() if added.blob == blob)


def _free_original(session: Session, source: Source, taken: set[str]) -> str:
    """A path for an original that no other file has, nor has its text's or its pictures'. All are added to `taken`."""
    file = _storable_name(source.name)
    for number in count(1):
        original = f"{ORIGINALS}/{file if number == 1 else file.with_stem(f'{file.stem}-{number}')}"
        derived = [_text_path(original), *_picture_files(original, source.extraction)]
        # The user may have put the file among the mirror's originals before adding it.
        needed = derived if session.mirror.read(original) == source.data else [original, *derived]
        if taken.isdisjoint(map(folded, needed)):
            session.look_at([original, *derived])
            if all(path in session.views and session.views[path] is None for path in needed):
                break
    taken.update(map(folded, [original, *derived]))
    return original


def _text_path(original: str) -> str:
    return f"intake/{original.removeprefix(f'{ORIGINALS}/')}.md"


def _picture_files(original: str, extraction: Extraction) -> dict[str, bytes]:
    folder = PICTURES + original.removeprefix(ORIGINALS)
    return {f"{folder}/{picture.name}": picture.data for picture in extraction.pictures}


def _storable_name(name: str) -> PurePosixPath:
    """A name that is safe in every store, and that does not mark the source as a conflict."""
    name = unicodedata.normalize("NFC", original_of(name) or name)
    name = re.sub(r"[\\\x00-\x1f\x7f\ud800-\udfff]", "_", name).lstrip(".")
    file = PurePosixPath(name or "source")
    return file.with_stem(file.stem.encode()[:180].decode(errors="ignore"))
