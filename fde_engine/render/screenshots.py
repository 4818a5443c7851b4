"""The kept files that the report shows as pictures."""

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


def screenshots(artifacts: Iterable[Artifact], read: Callable[[str], bytes]) -> dict[str, str]:
    """A data URL for each picture, by its blob. One that cannot be read, or for which there is no room, has none."""
    urls = {}
    room = limits.REPORT_PICTURES_BYTES
    for artifact in artifacts:
        if artifact.size > room:
            continue
        try:
            data = read(artifact.blob)
        except (Damaged, Unreachable):
            continue
        if media_type := media_type_of(data):
            urls[artifact.blob] = f"data:{media_type};base64,{b64encode(data).decode()}"
            room -= len(data)
    return urls


def media_type_of(data: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, data)), None)
