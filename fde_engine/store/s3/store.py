"""A store in an S3 bucket. Where the server honours conditional writes it locks, so its decisions are final."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fde_engine import parallel
from fde_engine.errors import Unreachable
from fde_engine.hashing import digest
from fde_engine.store.folder import FolderStore
from fde_engine.store.layout import JOURNALS
from fde_engine.store.protocol import Listing, R, T
from fde_engine.store.s3 import address, aws_settings, conditions
from fde_engine.store.s3.bucket import Bucket
from fde_engine.store.s3.lease import Lease
from fde_engine.store.version_cache import VersionCache

IN_FLIGHT = 16
PROBE_SECONDS = 24 * 3600  # How long this machine remembers whether the server honours conditions.


class S3Store:
    root = None
    client = None

    def __init__(self, url: str, cache_root: Path) -> None:
        place, settings = address.parse(url), aws_settings.read()
        self.name = place.url
        self.identity = digest(settings.endpoint, place.url)
        self.cache = cache_root / "s3" / "v1" / self.identity
        self._bucket = Bucket(place, settings)
        self._versions = VersionCache(self.cache)
        self._notes = FolderStore(self.cache, durable=False)
        self._leases: set[Lease] = set()

    def listing(self, folder: str) -> Listing:
        files, folders = self._bucket.listing(folder)
        return Listing({name: version for name, version in files.items() if not name.startswith(".")}, folders)

    def read(self, path: str, version: str = "") -> bytes | None:
        if version and (data := self._versions.get(path, version)) is not None:
            return data
        found = self._bucket.get(path)
        if found is None:
            self._versions.drop(path)
            return None
        self._keep(path, found.version, found.data)
        return found.data

    def write(self, path: str, data: bytes) -> None:
        self._confirm_leases()
        self._keep(path, self._bucket.put(path, data), data)

    def delete(self, path: str) -> None:
        self._confirm_leases()
        self._bucket.delete(path)
        self._versions.drop(path)

    def drop_old_versions(self) -> str:
        """A bucket keeps versions only if its owner chose that, as a backup of every engagement. So they stay."""
        return (
            f"If the bucket has ever had versioning or replication, it keeps earlier versions under {self.name}/."
            " Delete them in the bucket's console, or add a lifecycle rule that expires noncurrent versions."
        )

    def clear_cache(self) -> None:
        self._versions.clear()

    @contextmanager
    def lock(self, name: str, wait: bool = True) -> Iterator[None]:
        """This machine's processes queue at a lock of its own, so that only one of them contends in the bucket."""
        with ExitStack() as stack:
            dead_holder = ""
            with suppress(Unreachable):
                stack.enter_context(self._notes.lock(name, wait))
                dead_holder = self._recall(_holder_note(name))  # Were it alive, it would have this machine's lock.
            if self._locks_across_machines():
                lease = Lease(self._bucket, name)
                lease.acquire(wait, dead_holder)
                stack.callback(lease.release)
                self._note(_holder_note(name), lease.holder)
                self._leases.add(lease)
                stack.callback(self._leases.discard, lease)
            yield

    def each(self, call: Callable[[T], R], items: Iterable[T]) -> list[R]:
        return parallel.each(call, items, IN_FLIGHT)

    def probe_conditions(self) -> bool:
        """Ask the server afresh whether it honours conditional writes, and remember the answer."""
        are_honoured = conditions.are_honoured(self._bucket)
        self._note("conditions", f"{_period()} {are_honoured}")
        return are_honoured

    def _locks_across_machines(self) -> bool:
        period, _, answer = self._recall("conditions").partition(" ")
        if period == _period() and answer in ("True", "False"):
            return answer == "True"
        return self.probe_conditions()

    def _confirm_leases(self) -> None:
        for lease in self._leases.copy():
            lease.confirm()

    def _keep(self, path: str, version: str, data: bytes) -> None:
        if path.startswith(f"{JOURNALS}/"):  # The journal has a cache of its own.
            return
        if self._versions.get(path, version) != data:
            self._versions.put(path, version, data)

    def _recall(self, note: str) -> str:
        with suppress(Unreachable):
            return (self._notes.read(note) or b"").decode(errors="replace")
        return ""

    def _note(self, note: str, text: str) -> None:
        with suppress(Unreachable):  # A note only saves time.
            self._notes.write(note, text.encode())


def _holder_note(name: str) -> str:
    return f"holders/{digest(name)}"


def _period() -> str:
    return str(int(time.time() // PROBE_SECONDS))
