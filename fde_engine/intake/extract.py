"""A source file's bytes to Markdown and pictures, by the reader that its name calls for."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath

from fde_engine import limits
from fde_engine.errors import FdeError
from fde_engine.intake.extraction import SPLIT, Extraction, ReadOptions
from fde_engine.intake.mail_files import MAIL_EXTENSIONS
from fde_engine.intake.readers.archive import read_archive
from fde_engine.intake.readers.captions import CAPTION_EXTENSIONS, read_captions
from fde_engine.intake.readers.mail import read_mail
from fde_engine.intake.readers.office import OFFICE_EXTENSIONS, read_office
from fde_engine.intake.readers.pdf import read_pdf
from fde_engine.intake.readers.photo import PHOTO_EXTENSIONS, read_photo
from fde_engine.intake.readers.plain import read_plain
from fde_engine.intake.readers.recording import RECORDING_EXTENSIONS, read_recording
from fde_engine.intake.readers.unsupported import UNSUPPORTED_EXTENSIONS, read_unsupported

Reader = Callable[[str, bytes, ReadOptions], Extraction]

READERS: dict[str, Reader] = {
    **dict.fromkeys(PHOTO_EXTENSIONS, read_photo),
    ".pdf": read_pdf,
    **dict.fromkeys(OFFICE_EXTENSIONS, read_office),
    ".zip": read_archive,
    **dict.fromkeys(MAIL_EXTENSIONS, read_mail),
    **dict.fromkeys(CAPTION_EXTENSIONS, read_captions),
    **dict.fromkeys(RECORDING_EXTENSIONS, read_recording),
    **dict.fromkeys(UNSUPPORTED_EXTENSIONS, read_unsupported),
}


def extract(name: str, data: bytes, options: ReadOptions | None = None) -> Extraction:
    read = READERS.get(PurePath(name).suffix.lower(), read_plain)
    options = options or ReadOptions()
    extraction = replace(read(name, data, options), encoding=options.encoding)
    text = extraction.text or ""
    limits.check(f"The text of {name}", len(text.encode()), limits.TEXT_BYTES, "bytes", SPLIT)
    if text.strip():
        return extraction
    if extraction.warnings or extraction.inner:  # The reader has said why there is no text.
        return replace(extraction, text=None)
    cause = "it is empty, pictures only, or has binary data such as NUL bytes"
    no_text = f"{name} holds no text that can be read ({cause}), so add a text version in UTF-8."
    return replace(extraction, text=None, warnings=(no_text,))


def read_file(path: Path) -> bytes:
    try:
        hint = "Split it, or export it without its pictures and videos."
        limits.check(path, path.stat().st_size, limits.FILE_BYTES, "bytes", hint)
        return path.read_bytes()
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}."
        raise FdeError("unreadable-source", message, "Name a file that exists.") from None
