"""Reading the files of a commit in the clone, through one git process that stays open."""

import subprocess
import threading
import weakref
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from fde_engine.errors import Unreachable
from fde_engine.store.git import process

_ID_BYTES = 20


class Entry(NamedTuple):
    id: str
    is_folder: bool


class Objects:
    def __init__(self, clone: Path) -> None:
        self._clone = clone
        self._lock = threading.Lock()
        self._reader: subprocess.Popen[bytes] | None = None
        self._tree = lru_cache(maxsize=256)(self._read_tree)

    def folder(self, commit: str, path: str) -> dict[str, Entry]:
        entries = self._tree(f"{commit}^{{tree}}") if commit else {}
        for name in filter(None, path.split("/")):
            entry = entries.get(name)
            entries = self._tree(entry.id) if entry and entry.is_folder else {}
        return entries

    def file_id(self, commit: str, path: str) -> str:
        """The id of the file's content, or nothing if the commit has no such file."""
        folder, _, name = path.rpartition("/")
        entry = self.folder(commit, folder).get(name)
        return entry.id if entry and not entry.is_folder else ""

    def content(self, name: str) -> bytes:
        with self._lock:
            reader, self._reader = self._reader or self._start(), None  # One that is cut off in mid-answer is useless.
            assert reader.stdin
            assert reader.stdout
            with suppress(BrokenPipeError):
                reader.stdin.write(f"{name}\n".encode())
                reader.stdin.flush()
            size = reader.stdout.readline().rpartition(b" ")[2].strip()
            data = reader.stdout.read(int(size) + 1) if size.isdigit() else b""
            if not data or len(data) <= int(size):
                _stop(reader)
                advice = f"Try again. If it stays so, delete {self._clone}, which is only a copy."
                raise Unreachable(f"This machine's clone of the store lacks {name}.", advice)
            self._reader = reader
            return data[:-1]

    def _start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        reader = process.start(self._clone, "cat-file", "--batch", stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        weakref.finalize(self, _stop, reader)
        return reader

    def _read_tree(self, name: str) -> dict[str, Entry]:
        """Each entry of a tree is a mode, a space, a name, a NUL and an id. Links and submodules are left out."""
        data, entries, start = self.content(name), {}, 0
        while start < len(data):
            end = data.index(b"\0", start)
            mode, _, entry_name = data[start:end].decode(errors="replace").partition(" ")
            start = end + 1 + _ID_BYTES
            if mode in ("40000", "100644", "100755"):
                entries[entry_name] = Entry(data[end + 1 : start].hex(), is_folder=mode == "40000")
        return entries


def _stop(reader: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), reader:
        reader.kill()
