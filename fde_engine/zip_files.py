"""Reading a zip file from a stranger, in memory that does not depend on its honesty."""

import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError, OverflowError)
_ENCRYPTED_FLAG = 1


def entry_count(data: bytes) -> int:
    """At least the number of entries, found without loading them."""
    return data.count(b"PK\x01\x02")


def is_encrypted(member: ZipInfo) -> bool:
    return bool(member.flag_bits & _ENCRYPTED_FLAG)


def is_safe_to_unpack(member: ZipInfo) -> bool:
    """With any other method, Python puts no bound on what one read may unpack."""
    return member.compress_type in (ZIP_STORED, ZIP_DEFLATED) and not is_encrypted(member)


def unpacked(archive: ZipFile, member: ZipInfo) -> bytes:
    """Asking for a size bounds the work. A member that is larger than it claims then fails its checksum."""
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
