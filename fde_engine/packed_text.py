"""The text that a file hides from a plain search: in the members of a zip or Office file, and the parts of a mail."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from fde_engine import limits

_PIECE_BYTES = 2_000_000
_OVERLAP_BYTES = 10_000  # So that what straddles two pieces is whole in the second.
# Compressed sound and pictures hold no text, and their random bytes now and then look like a credential.
_MEDIA = (".gif", ".jpeg", ".jpg", ".m4a", ".mov", ".mp3", ".mp4", ".png", ".webp")
_ENCODED_PART = rb"(?im:^content-transfer-encoding:[ \t]*(?:base64|quoted-printable))"
_LINE_ENDS = rb"</(?:\w+:)?(?:p|h|c|f|si|text|div|td|li)>|<(?:\w+:)?(?:br|tab|line-break)\b[^<>]*>"


class Part(NamedTuple):
    path: str
    """Where it is inside the file."""
    data: bytes
    """Its content, or a piece of that."""
    is_start: bool


def packed_parts(data: bytes) -> Iterator[Part]:
    """What is encrypted, damaged or past the limits on unpacking is passed over."""
    return _Unpacker().parts("", data, depth=0)


def tidied_mail(data: bytes) -> bytes:
    """A mail without the marks and spaces that an editor leaves, which make Python's parser miss how it is encoded."""
    return re.sub(rb"(" + _ENCODED_PART + rb")[ \t]+", rb"\1", data.removeprefix(b"\xef\xbb\xbf").lstrip())


class _Unpacker:
    def __init__(self) -> None:
        self._bytes_left = limits.UNPACKED_BYTES

    def parts(self, folder: str, data: bytes, depth: int) -> Iterator[Part]:
        if depth > limits.NESTING:
            return
        if data.startswith(b"PK\x03\x04"):
            yield from self._members(folder, data, depth)
        elif re.search(_ENCODED_PART, data[:_PIECE_BYTES]):
            yield from self._mail_parts(folder, data, depth)

    def _members(self, folder: str, data: bytes, depth: int) -> Iterator[Part]:
        from zipfile import ZipFile

        from fde_engine.zip_files import ZIP_ERRORS, entry_count, is_safe_to_unpack, unpacked

        if entry_count(data) > limits.ZIP_ENTRIES:
            return
        with suppress(*ZIP_ERRORS), ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                path = folder + member.filename
                if not is_safe_to_unpack(member) or member.file_size > self._bytes_left or _is_media(path):
                    continue
                self._bytes_left -= member.file_size
                with suppress(*ZIP_ERRORS), archive.open(member) as file:
                    piece = file.read(_PIECE_BYTES)
                    may_hold_more = piece.startswith(b"PK") or re.search(_ENCODED_PART, piece)
                    yield from _views(path, piece, is_start=True)
                    while more := file.read(_PIECE_BYTES):
                        piece = piece[-_OVERLAP_BYTES:] + more
                        yield from _views(path, piece, is_start=False)
                    if may_hold_more and member.file_size <= limits.FILE_BYTES:
                        yield from self.parts(f"{path}/", unpacked(archive, member), depth + 1)

    def _mail_parts(self, folder: str, data: bytes, depth: int) -> Iterator[Part]:
        import email

        with suppress(RecursionError, ValueError):
            for part in email.message_from_bytes(tidied_mail(data)).walk():
                content = part.get_payload(decode=True)
                path = folder + (part.get_filename() or f"body.{part.get_content_subtype()}")
                if isinstance(content, bytes) and not _is_media(path):
                    yield from _views(path, content, is_start=True)
                    yield from self.parts(f"{path}/", content, depth + 1)


def _is_media(path: str) -> bool:
    return path.lower().endswith(_MEDIA)


def _views(path: str, data: bytes, is_start: bool) -> Iterator[Part]:
    """Markup is also given without its tags, since Word may put a tag in the middle of any word."""
    if "xl/worksheets/sheet" not in path:  # The tags of a sheet are most of its bulk, and hold only cell addresses.
        yield Part(path, data, is_start)
    if path.endswith((".xml", ".html", ".xhtml")):
        yield Part(path, re.sub(rb"<[^<>]*>", b"", re.sub(_LINE_ENDS, b"\n", data)), is_start=False)
