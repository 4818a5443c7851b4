"""A .zip file. It is unpacked in memory and never onto the disk, and each member becomes a source of its own."""

import io
import re
import stat
import zipfile
from contextlib import suppress

from fde_engine import limits
from fde_engine.errors import FdeError
from fde_engine.intake.extraction import DAMAGED, Extraction, InnerFile, ReadOptions, encrypted, unreadable
from fde_engine.intake.members import SMALLER_PARTS, is_junk, left_out
from fde_engine.text import counted, one_line
from fde_engine.zip_files import ZIP_ERRORS, entry_count, is_encrypted, is_safe_to_unpack, unpacked

_UTF_8_FLAG = 0x800


class ArchiveRefused(FdeError):
    """A file that is built to do harm, or is too large to unpack. Whatever holds it is refused with it."""


def read_archive(name: str, data: bytes, options: ReadOptions) -> Extraction:
    check_limit(name, entry_count(data), limits.ZIP_ENTRIES, "entries")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = _members(name, archive)
            _check_size(name, len(data), [member for _, member in members])
            return _unpack(name, archive, members)
    except ZIP_ERRORS as error:
        raise unreadable(name, DAMAGED) from error


def check_limit(name: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise ArchiveRefused("too-large", f"{name} is over the limit of {limit:,} {unit}.", SMALLER_PARTS)


def _members(name: str, archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    members = []
    for member in archive.infolist():
        path = _path(member)
        parts = path.split("/")
        if ".." in parts or (path != "/" and re.match(r"/|[A-Za-z]:/", path)):
            message = f"Cannot read {name}: the path of its member {path} climbs out of the archive."
            raise ArchiveRefused("unreadable-source", message, "Do not unpack it. Ask its sender for a new copy.")
        if not path.endswith("/") and not is_junk(parts):
            members.append((path.removeprefix("./"), member))
    return members


def _path(member: zipfile.ZipInfo) -> str:
    path = member.filename
    if not member.flag_bits & _UTF_8_FLAG:
        with suppress(UnicodeError):  # The Finder writes names in UTF-8 without saying so.
            path = path.encode("cp437").decode()
    return one_line(path.replace("\\", "/"))


def _check_size(name: str, packed: int, members: list[zipfile.ZipInfo]) -> None:
    size = sum(member.file_size for member in members)
    check_limit(name, len(members), limits.MEMBERS, "files")
    check_limit(name, size, limits.MEMBERS_BYTES, "unpacked bytes")
    if size > limits.TEXT_BYTES:  # A small file does no harm, however well it packs.
        check_limit(name, size // packed, limits.ZIP_RATIO, "times its own size when unpacked")


def _unpack(name: str, archive: zipfile.ZipFile, members: list[tuple[str, zipfile.ZipInfo]]) -> Extraction:
    if members and all(is_encrypted(member) for _, member in members):
        raise encrypted(name)
    inner, warnings = [], []
    for path, member in members:
        if obstacle := _obstacle(member):
            warnings.append(left_out(f"{name}/{path}", obstacle))
            continue
        try:
            inner.append(InnerFile(path, unpacked(archive, member)))
        except ZIP_ERRORS:
            warnings.append(left_out(f"{name}/{path}", "it is damaged. Ask for a new copy."))
    if not members:
        return Extraction(None, (f"{name} holds no files.",))
    listing = "".join(f"- {path}\n" for path, _ in members)
    summary = counted(len(members), "file")
    return Extraction(f"# The files in {name}\n\n{listing}", tuple(warnings), inner=tuple(inner), summary=summary)


def _obstacle(member: zipfile.ZipInfo) -> str:
    if is_encrypted(member):
        return "it is encrypted. Unpack it with its password, and add it by itself."
    if stat.S_ISLNK(member.external_attr >> 16):
        return "it is a link, and links are not followed."
    if not is_safe_to_unpack(member):
        return "it is packed by an unusual method. Unpack it, and add it by itself."
    if member.file_size > limits.FILE_BYTES:
        return f"it is over the limit of {limits.FILE_BYTES:,} bytes."
    return ""
