"""This machine's copy of a distant journal. Everything in it is named by its hash, and checked when read."""

import shutil
from contextlib import suppress
from pathlib import Path

from fde_engine.errors import Unreachable
from fde_engine.store.folder import FolderStore

LARGEST = 5_000_000


class Cache:
    """With no folder it holds nothing. Any trouble with the folder is only a miss."""

    def __init__(self, folder: Path | None) -> None:
        self._store = FolderStore(folder, durable=False) if folder else None

    def names(self, kind: str) -> list[str]:
        with suppress(Unreachable):
            return list(self._store.listing(kind).files) if self._store else []
        return []

    def get(self, kind: str, name: str) -> bytes | None:
        with suppress(Unreachable):
            return self._store.read(f"{kind}/{name}") if self._store else None
        return None

    def put(self, kind: str, name: str, data: bytes) -> None:
        if self._store and len(data) <= LARGEST and self.get(kind, name) != data:
            with suppress(Unreachable):
                self._store.write(f"{kind}/{name}", data)

    def clear(self) -> None:
        if self._store:
            shutil.rmtree(self._store.root, ignore_errors=True)
