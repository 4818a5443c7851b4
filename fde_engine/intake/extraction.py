"""What a reader is given, what it gives back, and how it refuses a file."""

from dataclasses import dataclass

from fde_engine.errors import FdeError
from fde_engine.progress import Progress
from fde_engine.settings import Settings

DAMAGED = "it is damaged, cut short or not the format that its name says"
SPLIT = "Split it and add the parts that matter."


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = ""
    """The code page of text files that are not Unicode. Empty for Windows-1252."""
    progress: Progress | None = None
    settings: Settings | None = None
    body_only: bool = False
    """For a questionnaire, in which a footer or a logo must not pass for part of the last answer."""


@dataclass(frozen=True)
class Picture:
    name: str
    """A file name that is unique within its source and says where the picture stood, such as `page-3.png`."""
    data: bytes


@dataclass(frozen=True)
class InnerFile:
    """A mail's attachment or an archive's member, which becomes a source of its own."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Extraction:
    text: str | None
    """Markdown, or None when the file holds no text. `extract` turns an empty text into None."""
    warnings: tuple[str, ...] = ()
    """What was not read, or was read with doubt. Each is a sentence that names the file."""
    pictures: tuple[Picture, ...] = ()
    inner: tuple[InnerFile, ...] = ()
    summary: str = ""
    """What was read, such as "12 slides, 2 of them hidden"."""
    machine_read: bool = False
    """Whether tesseract has looked at its pictures."""
    encoding: str = ""
    """The encoding that was named for it. `extract` fills this in."""


def listed(names: list[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def unreadable(name: str, cause: str, hint: str = "Export it again and add the new copy.") -> FdeError:
    return FdeError("unreadable-source", f"Cannot read {name}: {cause}.", hint)


def encrypted(name: str) -> FdeError:
    return unreadable(name, "it is encrypted", "Save a copy without a password and add that.")
