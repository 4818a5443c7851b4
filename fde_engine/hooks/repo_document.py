"""The store's document about a repo, `agents/repos/<name>.md`, read through a copy on this machine.

The copy's modification time says when the store was last asked. An empty copy means that the store had none.
"""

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
        self.text = ""
        self.fetched_at = 0.0
        with suppress(OSError):
            self.text = self.copy.read_text("utf-8", "replace")
            self.fetched_at = self.copy.stat().st_mtime

    @property
    def is_fresh(self) -> bool:
        lifetime = FOUND_SECONDS if self.text else MISS_SECONDS
        return 0 <= time.time() - self.fetched_at < lifetime

    def fetch(self) -> None:
        """Ask the store. A failure leaves the copy as it was."""
        if self.text and self.store.root and not self.store.root.exists():
            raise Unreachable(f"The store {self.store.name} is gone.", "Check that its drive is mounted.")
        data = self.store.read(self.path)
        text = decode(data) if data else None
        self.text = (text or "").strip()
        self.fetched_at = time.time()
        with suppress(OSError):  # A cache that cannot be written only costs time.
            write_atomically(self.copy, self.text.encode())


def cache_file(kind: str, *key: str) -> Path:
    return FOLDERS.user_cache_path / "context" / "v1" / kind / digest(*key)
