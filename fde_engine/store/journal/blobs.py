"""The content that a journal's events name. Each piece is stored under its hash, and checked when it is read."""

import re
from collections.abc import Callable, Iterable

from fde_engine.errors import Damaged, Unreachable
from fde_engine.hashing import blob_id
from fde_engine.remedies import do
from fde_engine.store.journal.cache import Cache
from fde_engine.store.layout import JOURNALS
from fde_engine.store.protocol import Store

_BLOB = re.compile(r"[0-9a-f]{64}")


class Blobs:
    def __init__(self, store: Store, slug: str, cache: Cache, require_stored: Callable[[], None]) -> None:
        """`require_stored` raises if the journal itself has left the store."""
        self._store = store
        self._slug = slug
        self._root = f"{JOURNALS}/{slug}"
        self._cache = cache
        self._require_stored = require_stored
        self._held: dict[str, bytes] = {}
        self._staged: set[str] = set()

    def take_from(self, other: "Blobs") -> None:
        self._held |= other._held

    def path(self, blob: str) -> str:
        return f"{self._root}/blobs/{blob}"

    def forwarding_path(self, blob: str) -> str:
        """Where a redaction that removes a blob leaves the name of what it became."""
        return f"{self._root}/forwarded/{blob}"

    def stage(self, data: bytes) -> str:
        """Hold content for the event that will name it, and return its name."""
        blob = self.remember(data)
        self._staged.add(blob)
        return blob

    def remember(self, data: bytes) -> str:
        """Note content met elsewhere, to save fetching it."""
        blob = blob_id(data)
        self._held[blob] = data
        return blob

    def put_and_read_back(self, data: bytes) -> str:
        """Write a blob and check that it reads back, since the store may soon hold its only copy."""
        blob = blob_id(data)
        self._store.write(self.path(blob), data)
        if self._store.read(self.path(blob)) != data:
            message = f"The store took {self.path(blob)}, but does not give the same bytes back."
            raise Unreachable(message, "Nothing counts as saved. Try again.")
        return blob

    def read(self, blob: str) -> bytes:
        if blob not in self._held:
            data = self._cache.get("blobs", blob)
            if data is None or blob_id(data) != blob:
                data = self._store.read(self.path(blob))
            if data is None or blob_id(data) != blob:
                self._require_stored()  # Content that went with its journal is no damage.
                state = "missing" if data is None else "corrupt"
                raise Damaged(state, f"{self.path(blob)} is {state}.", do("doctor", self._slug))
            self._held[blob] = data
        if blob not in self._staged:  # What is staged may yet be refused, or have a text removed from it.
            self._cache.put("blobs", blob, self._held[blob])
        return self._held[blob]

    def read_or_forwarded(self, blob: str) -> bytes:
        """For an event that a redaction had not seen when it removed the event's content."""
        try:
            return self.read(blob)
        except Damaged:
            became = (self._store.read(self.forwarding_path(blob)) or b"").decode(errors="replace")
            if not _BLOB.fullmatch(became) or became == blob:
                raise
        return self.read_or_forwarded(became)

    def fetch(self, blobs: Iterable[str]) -> None:
        """Get several blobs at once, ahead of their use."""
        self._store.each(self.read, set(blobs) - self._held.keys())

    def write_staged(self, blobs: Iterable[str]) -> None:
        """Those that are not staged are in the store already."""
        needed = self._staged.intersection(blobs)
        self._store.each(self._put, needed)
        self._staged -= needed

    def _put(self, blob: str) -> None:
        self._store.write(self.path(blob), self._held[blob])
        self._cache.put("blobs", blob, self._held[blob])
