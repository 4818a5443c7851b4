"""The stored files that a page shows as pictures."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable

from fde_engine import limits
from fde_engine.engagement.facts import Artifact
from fde_engine.errors import Damaged, Unreachable

# A file is known by its first bytes, never by its name. SVG is not here, because it can hold scripts and links.
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}

PictureAddress = Callable[[str], str | None]  # From a blob to where a page finds it, or None if it cannot be shown.


def embedder(read: Callable[[str], bytes]) -> PictureAddress:
    """Pictures as data URLs, for one page. One that cannot be read, or for which there is no room left, has none."""
    room = limits.REPORT_PICTURES_BYTES

    def address(blob: str) -> str | None:
        nonlocal room
        try:
            data = read(blob)
        except (Damaged, Unreachable):
            return None
        media_type = media_type_of(data)
        if media_type is None or len(data) > room:
            return None
        room -= len(data)
        return f"data:{media_type};base64,{b64encode(data).decode()}"

    return address


def addresses(artifacts: Iterable[Artifact], picture: PictureAddress) -> dict[str, str]:
    """The address of each kept file that can be shown, by its blob."""
    blobs = dict.fromkeys(artifact.blob for artifact in artifacts)
    return {blob: address for blob in blobs if (address := picture(blob))}


def media_type_of(data: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, data)), None)
