"""The library that turns office files into Markdown, with its failures as the engine's errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fde_engine.errors import FdeError
from fde_engine.intake.extraction import DAMAGED, SPLIT, encrypted, unreadable

if TYPE_CHECKING:
    from anydoc import Format


def to_markdown(name: str, data: bytes, kind: "Format | None") -> str:
    import anydoc

    with _refusing(name):
        return anydoc.to_markdown_bytes(data, kind, ocr="reject")


def embedded_files(name: str, data: bytes, kind: "Format | None") -> list[tuple[str, bytes]]:
    """The media type and the bytes of each."""
    import anydoc

    with _refusing(name):
        return [(asset.media_type, asset.data) for asset in anydoc.to_document(data, kind).assets]


def joined(*parts: str) -> str:
    return "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"


def section(heading: str, lines: list[str], between: str = "\n") -> str:
    return f"## {heading}\n\n{between.join(lines)}" if any(lines) else ""


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    import anydoc

    try:
        yield
    except anydoc.EncryptedError as error:
        raise encrypted(name) from error
    except anydoc.ResourceLimitError as error:
        raise FdeError("too-large", f"{name} is over the converter's limit {error.limit}.", SPLIT) from error
    except anydoc.ConvertError as error:
        raise unreadable(name, DAMAGED) from error
