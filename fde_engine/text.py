"""Bytes to text, for everything that people and their tools write, and text that is safe to show."""

import re
from collections.abc import Collection
from typing import NamedTuple


class Decoded(NamedTuple):
    text: str
    is_unicode: bool  # Otherwise Windows-1252 was assumed.


def decode(data: bytes) -> str | None:
    """The text with LF line ends and no BOM, or None when the bytes are not text."""
    decoded = decode_and_tell(data)
    return decoded.text if decoded else None


def decode_and_tell(data: bytes) -> Decoded | None:
    from charset_normalizer import from_bytes

    match = from_bytes(
        data,
        # Further code pages would take short Windows-1252 texts for their own.
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # A text that mentions a charset is not declaring one.
        preemptive_behaviour=False,
        # Judged a byte at a time and without a language, UTF-8 cannot score worse than its
        # Windows-1252 misreading. Given a step for every byte, the library judges the whole instead.
        chunk_size=1,
        steps=max(1, min(len(data) - 1, 1000)),
        language_threshold=2,
        # A lone punctuation mark scores 1 and a control character 8.
        threshold=1.05,
    ).best()
    if match is None:
        return None
    return Decoded(with_plain_line_ends(str(match)), match.encoding != "cp1252" or data.isascii())


def with_plain_line_ends(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def printable(text: str) -> str:
    """Text from a shared store must not move the cursor or reorder a line, which could hide a command."""
    uncoloured = without_colour(text).replace("\r\n", "\n")
    controls = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
    return re.sub(controls, lambda match: match[0].encode("unicode_escape").decode(), uncoloured)


def one_line(text: str) -> str:
    return " ".join(text.split())


def well_formed(text: str) -> str:
    """Text that UTF-8 can hold. Python keeps the undecodable bytes of a file name or a variable as lone surrogates."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def listed(names: Collection[str], limit: int = 10) -> str:
    shown = ", ".join(sorted(names)[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
