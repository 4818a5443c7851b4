"""A store in a Fulcra account. The last writer wins, and listings may lag."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fde_engine import parallel
from fde_engine.errors import Unreachable
from fde_engine.fulcra.client import Client, Refused
from fde_engine.fulcra.connections import IN_FLIGHT
from fde_engine.fulcra.file_api import Files
from fde_engine.store.folder import FolderStore
from fde_engine.store.layout import JOURNALS
from fde_engine.store.protocol import Listing, R, T
from fde_engine.store.version_cache import VersionCache


class FulcraStore:
    name = "fulcra"
    root = None

    def __init__(self, cache_root: Path) -> None:
        self.client = Client()
        self.identity = self.client.identity
        self.cache = cache_root / "fulcra" / "v1" / self.identity
        self._files = Files(self.client)
        self._versions = VersionCache(self.cache)

    def listing(self, folder: str) -> Listing:
        found = self._files.folder(folder)
        files = {version.name: version.id for version in found.landed() if not version.name.startswith(".")}
        return Listing(files, [name for name in found.folders or () if name])

    def read(self, path: str, version: str = "") -> bytes | None:
        if version:
            try:
                return self._content(path, version)
            except Refused as error:
                if not error.is_gone:
                    raise
        if current := self._files.current(path):
            return self._content(path, current[-1])
        self._versions.drop(path)
        return None

    def write(self, path: str, data: bytes) -> None:
        self._keep(path, self._files.upload(path, data), data)

    def delete(self, path: str) -> None:
        # Oldest first, so that an interruption cannot bring an older text back.
        for version in self._files.current(path):
            self._files.delete(version)
        self._versions.drop(path)

    def drop_old_versions(self) -> str:
        return "Fulcra keeps replaced and deleted files as hidden versions. Ask Fulcra to erase them."

    def clear_cache(self) -> None:
        self._versions.clear()

    @contextmanager
    def lock(self, name: str, wait: bool = True) -> Iterator[None]:
        """Keeps out this machine's other processes only. Nothing rests on it, so an unusable cache goes without."""
        with ExitStack() as stack:
            with suppress(Unreachable):
                stack.enter_context(FolderStore(self.cache).lock(name, wait))
            yield

    def each(self, call: Callable[[T], R], items: Iterable[T]) -> list[R]:
        return parallel.each(call, items, IN_FLIGHT)

    def _content(self, path: str, version: str) -> bytes:
        data = self._versions.get(path, version)
        if data is None:
            data = self._files.download(version)
            self._keep(path, version, data)
        return data

    def _keep(self, path: str, version: str, data: bytes) -> None:
        if not path.startswith(f"{JOURNALS}/"):  # The journal has a cache of its own.
            self._versions.put(path, version, data)
