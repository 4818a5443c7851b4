"""`init` and `add`: starting an engagement and giving it source material."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fde_engine.documents.catalog import DOCUMENT_PATHS, ORIGINALS
from fde_engine.documents.conflicted_copies import original_of
from fde_engine.engagement.facts import Fact, PlatformChosen, Retitled, SourceAdded, Started
from fde_engine.engagement.state import FIRST_PLATFORM
from fde_engine.errors import FdeError, UsageError, did_you_mean, required
from fde_engine.hashing import blob_id
from fde_engine.intake.extract import Extraction, extract, read_file
from fde_engine.remedies import Action, Remedy
from fde_engine.rules.platform import all_platforms
from fde_engine.session.context import Context
from fde_engine.session.import_outside import import_outside
from fde_engine.session.open import exists, finish, open_to_edit
from fde_engine.session.platform_services import default_platform
from fde_engine.session.session import Session
from fde_engine.store.layout import check_slug
from fde_engine.store.names import folded
from fde_engine.text import one_line


class Source(NamedTuple):
    name: str
    data: bytes
    extraction: Extraction


class Beginning(NamedTuple):
    """What an engagement is started with. Whatever is empty is left to its default, or left as it is."""

    title: str = ""
    files: Sequence[Path] = ()
    idea: str | None = None
    platform: str = ""

    @property
    def has_sources(self) -> bool:
        return bool(self.files) or self.idea is not None


def init(context: Context, slug: str, beginning: Beginning) -> list[SourceAdded]:
    check_slug(slug)
    platform = _platform(beginning.platform) or default_platform(context.store)
    sources = _read(beginning.files, beginning.idea)
    with context.store.lock(slug):
        session = Session(context, slug)
        if exists(session):
            remedy = Remedy("To start a new one, choose another slug.", Action("continue", slug))
            raise FdeError("exists", f"engagement '{slug}' already exists.", remedy)
        if elsewhere := context.left_behind(lambda name: name == slug):
            context.progress.tell(elsewhere)
        started = Started(
            title=one_line(beginning.title) or slug, platform="" if platform == FIRST_PLATFORM else platform
        )
        added = _record(session, sources, started)
        import_outside(session)
        finish(session, "make")
    return added


def amend(context: Context, slug: str, beginning: Beginning) -> None:
    """Give an engagement that exists the title, platform and sources that `run` was told to start it with."""
    title, platform = one_line(beginning.title), _platform(beginning.platform)
    if not (title or platform or beginning.has_sources):
        return
    sources = _read(beginning.files, beginning.idea)
    with open_to_edit(context, slug) as session:
        facts: list[Fact] = []
        if platform and platform != session.state.platform:
            context.require_person("change the platform")
            facts.append(PlatformChosen(platform=platform))
        if title and title != session.state.title:
            facts.append(Retitled(title=title))
        _record(session, sources, *facts)


def add(context: Context, slug: str, files: Sequence[Path], idea: str | None) -> list[SourceAdded]:
    """A source that the engagement already holds is left out, so repeating a command adds nothing."""
    sources = _read(files, idea)
    with open_to_edit(context, slug) as session:
        return _record(session, sources)


def _platform(typed: str) -> str:
    name, known = typed.strip().lower(), all_platforms()
    if name and name not in known:
        raise UsageError(f"There is no platform '{typed}'.", f"{did_you_mean(name, known)}Use {' or '.join(known)}.")
    return name


def _read(files: Sequence[Path], idea: str | None) -> list[Source]:
    """Everything is read before anything is recorded, so that one bad file leaves no trace of the others."""
    named = [(path.name, read_file(path)) for path in files]
    if idea is not None:
        named.append(("idea.txt", f"{required(idea, 'The idea')}\n".encode()))
    return [Source(name, data, extract(name, data)) for name, data in named]


def _record(session: Session, sources: list[Source], *first: Fact) -> list[SourceAdded]:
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
