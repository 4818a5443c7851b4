"""The facts of putting an engagement away, and of removing a text from it."""

from typing import Literal

from fde_engine.engagement.facts.base import (
    BaseFact,
    Value,
)

REDACTIONS = "redactions"  # The feature that every event of a redacted journal requires.


class Archived(BaseFact):
    kind: Literal["archived"] = "archived"
    undone: bool = False

    @property
    def format(self) -> int:
        return 2


class Fingerprint(Value):
    """Enough to know one form of a text on meeting it, and too little to read it from."""

    length: int
    sum: int  # A weak checksum, which can be slid along a file.
    hash: str


class Redacted(BaseFact):
    """A text was removed. Every event that its writer had seen is then written again without it."""

    kind: Literal["redacted"] = "redacted"
    id: str  # Random. It is the salt of the fingerprints too.
    fingerprints: tuple[Fingerprint, ...]
    hashes: dict[str, str] = {}  # What each blob's name, and each hash that an approval or a result holds, became.

    @property
    def requires(self) -> tuple[str, ...]:
        return (REDACTIONS,)
