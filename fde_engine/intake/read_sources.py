"""Reading the files and folders that were given, and the files inside those, as a list of sources."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from fde_engine import limits
from fde_engine.engagement.facts import SourceAdded
from fde_engine.errors import FdeError, required
from fde_engine.hashing import blob_id
from fde_engine.intake.extract import READERS, extract, read_file
from fde_engine.intake.extraction import Extraction, InnerFile, ReadOptions
from fde_engine.intake.folders import files_in
from fde_engine.intake.members import left_out
from fde_engine.intake.readers.archive import ArchiveRefused, check_limit
from fde_engine.intake.readers.recording import RECORDING_EXTENSIONS
from fde_engine.intake.sources import Source
from fde_engine.intake.transcripts import with_turns
from fde_engine.session.context import Context
from fde_engine.session.session import Session
from fde_engine.text import well_formed


def read_sources(
    context: Context, slug: str, files: Sequence[Path], idea: str | None, encoding: str = ""
) -> list[Source]:
    """Everything is read before anything is recorded, so that one bad file leaves no trace of the others.

    That holds for the files that were named. A bad member of a folder, a .zip or a mail is reported and left out.
    """
    options = ReadOptions(encoding, context.progress, context.settings)
    is_read = _Held(context, slug).is_read
    sources = []
    for path in files:
        if path.is_dir():
            reading = _Reading(well_formed(path.resolve().name), options, is_read)
            sources += reading.folder(path, context.folder / "fde")
        else:
            sources += _Reading(well_formed(path.name), options, is_read).file(path.name, read_file(path))
    if idea is not None:
        data = f"{required(idea, 'The idea')}\n".encode()
        sources.append(Source("idea.txt", data, extract("idea.txt", data)))
    return sources


class _Held:
    """Hearing a recording or reading a scan takes minutes, so repeating a command must not do it again."""

    def __init__(self, context: Context, slug: str) -> None:
        self._context = context
        self._slug = slug

    @cached_property
    def _by_blob(self) -> dict[str, SourceAdded]:
        return {held.blob: held for held in Session(self._context, self._slug).state.sources.values()}

    def is_read(self, name: str, data: bytes) -> bool:
        extension = PurePosixPath(name).suffix.lower()
        held = self._by_blob.get(blob_id(data)) if extension in READERS else None
        return held is not None and bool(held.text if extension in RECORDING_EXTENSIONS else held.machine_read)


class _Reading:
    """One given file or folder. Its members count together against the limits, however deeply they are nested."""

    def __init__(self, name: str, options: ReadOptions, is_read: Callable[[str, bytes], bool]) -> None:
        self._name = name
        self._options = options
        self._is_read = is_read
        self._members = 0
        self._bytes = 0
        self._extracted_bytes = 0

    def file(self, name: str, data: bytes, within: str = "", depth: int = 0) -> list[Source]:
        """The file and all that it holds. `within` is its path from what was given, if it is a member."""
        if self._is_read(name, data):
            return [Source(name, data, Extraction(None))]
        shown = within or name
        extraction = with_turns(shown, extract(shown, data, self._options))
        self._count_extracted(extraction)
        members: list[Source] = []
        warnings = list(extraction.warnings)
        if depth < limits.NESTING:
            self._count([len(inner.data) for inner in extraction.inner])
            for inner, own_name in zip(extraction.inner, _names([one.name for one in extraction.inner]), strict=True):
                members += self._inner(inner, own_name, shown, depth + 1, warnings)
        elif extraction.inner:
            cause = f"it is nested more than {limits.NESTING} deep. Unpack it, and add it by itself."
            warnings.append(left_out(f"What {shown} holds", cause))
        origin = f"from {within}" if within else ""
        summary = ", ".join(filter(None, [extraction.summary, origin]))
        return [Source(name, data, replace(extraction, warnings=tuple(warnings), inner=(), summary=summary)), *members]

    def folder(self, folder: Path, own: Path) -> list[Source]:
        files, warnings = files_in(folder, self._name, own)
        sizes = [file.stat().st_size for file in files]
        self._count([size if size <= limits.FILE_BYTES else 0 for size in sizes])
        paths = [well_formed(file.relative_to(folder).as_posix()) for file in files]
        sources: list[Source] = []
        for file, path, name in zip(files, paths, _names(paths), strict=True):
            within = f"{self._name}/{path}"
            try:
                sources += self.file(name, read_file(file), within, depth=1)
            except FdeError as error:
                warnings.append(_refused(within, error))
        if not sources:
            message = " ".join([f"The folder {self._name} holds no file that can be read.", *warnings[:5]])
            raise FdeError("unreadable-source", message, "Name the folder that holds the client's files.")
        return [*sources, self._report(warnings)] if warnings else sources

    def _inner(self, inner: InnerFile, name: str, holder: str, depth: int, warnings: list[str]) -> list[Source]:
        within = f"{holder}/{inner.name}"
        try:
            return self.file(name, inner.data, within, depth)
        except ArchiveRefused:
            raise
        except FdeError as error:
            warnings.append(_refused(within, error))
            return []

    def _report(self, warnings: list[str]) -> Source:
        """A folder has no original to carry its warnings, and whoever continues must know what is missing."""
        text = "".join(f"{warning}\n" for warning in warnings)
        return Source(f"{self._name}-left-out.txt", text.encode(), Extraction(text, tuple(warnings)))

    def _count(self, sizes: list[int]) -> None:
        if sizes:
            self._members += len(sizes)
            self._bytes += sum(sizes)
            check_limit(self._name, self._members, limits.MEMBERS, "files")
            check_limit(self._name, self._bytes, limits.MEMBERS_BYTES, "unpacked bytes")

    def _count_extracted(self, extraction: Extraction) -> None:
        self._extracted_bytes += len(extraction.text or "") + sum(len(one.data) for one in extraction.pictures)
        check_limit(self._name, self._extracted_bytes, limits.UNPACKED_BYTES, "bytes of text and pictures")


def _refused(path: str, error: FdeError) -> str:
    return well_formed(f"{path} was left out. {error.message.replace(f' {path}:', ' it:')} {error.remedy.advice}")


def _names(paths: list[str]) -> list[str]:
    """A member goes by its own name. Where two share one, each gains its folders, as in 2025-prices.csv."""
    parts = [[part for part in PurePosixPath(path).parts if part not in ("/", "..")] or ["file"] for path in paths]
    uses = Counter(one[-1].lower() for one in parts)
    return ["-".join(one) if uses[one[-1].lower()] > 1 else one[-1] for one in parts]
