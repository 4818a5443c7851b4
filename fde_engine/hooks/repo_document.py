"""The store's `agents/repos/<name>.md`, through a cache. A copy's age is its file's, and an empty one is a miss."""

import time
from contextlib import suppress
from pathlib import Path

from fde_engine.errors import Unreachable
from fde_engine.files import write_atomically
from fde_engine.hashing import digest
from fde_engine.hooks.fast_exit import MISS_SECONDS
from fde_engine.settings import FOLDERS
from fde_engine.store.protocol import Store
from fde_engine.text import decode

FOUND_SECONDS = 12 * 3600


class RepoDocument:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.path = f"agents/repos/{name}.md"
        self.copy = cache_file("repos", store.identity, name)
        self.text, self.fetched = "", 0.0
        with suppress(OSError):
            self.text, self.fetched = self.copy.read_text("utf-8", "replace"), self.copy.stat().st_mtime

    @property
    def is_fresh(self) -> bool:
        return 0 <= time.time() - self.fetched < (FOUND_SECONDS if self.text else MISS_SECONDS)

    def fetch(self) -> None:
        """A failure leaves the copy as it was."""
        if self.text and self.store.root and not self.store.root.exists():
            raise Unreachable(f"The store {self.store.name} is gone.", "Check that its drive is mounted.")
        data = self.store.read(self.path)
        self.text, self.fetched = ((data and decode(data)) or "").strip(), time.time()
        with suppress(OSError):  # A cache that cannot be written only costs time.
            write_atomically(self.copy, self.text.encode())


def cache_file(kind: str, *key: str) -> Path:
    return FOLDERS.user_cache_path / "context" / "v1" / kind / digest(*key)
