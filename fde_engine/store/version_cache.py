"""This machine's copy of the last version that it saw of each file. A copy that cannot be used is simply missing."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

from fde_engine.files import write_atomically

LARGEST = 1_000_000
SEAL_SIZE = hashlib.sha256().digest_size


class VersionCache:
    def __init__(self, root: Path) -> None:
        self._root = root
        with suppress(OSError):
            self._make_private()

    def get(self, path: str, version: str) -> bytes | None:
        try:
            entry = self._entry(path).read_bytes()
        except OSError:
            return None
        seal, data = entry[:SEAL_SIZE], entry[SEAL_SIZE:]
        return data if seal == _seal(version, data) else None

    def put(self, path: str, version: str, data: bytes) -> None:
        if len(data) > LARGEST:
            self.drop(path)
            return
        with suppress(OSError):
            self._make_private()  # It may have been cleared away since.
            write_atomically(self._entry(path), _seal(version, data) + data)

    def drop(self, path: str) -> None:
        with suppress(OSError):
            self._entry(path).unlink()

    def clear(self) -> None:
        shutil.rmtree(self._root / "files", ignore_errors=True)

    def _entry(self, path: str) -> Path:
        return self._root / "files" / hashlib.sha256(os.fsencode(path)).hexdigest()

    def _make_private(self) -> None:
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._root.chmod(0o700)


def _seal(version: str, data: bytes) -> bytes:
    """The hash that starts an entry. It matches neither another version nor damaged content."""
    return hashlib.sha256(version.encode() + b"\0" + data).digest()
