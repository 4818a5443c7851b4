"""A folder with faults. It either locks, or behaves like Fulcra: no lock, a cache, and listings that lag."""

from contextlib import contextmanager

from fde_engine.errors import Unreachable
from fde_engine.settings import FOLDERS
from fde_engine.store.folder import FolderStore
from fde_engine.store.protocol import Listing


class FaultyStore:
    """One command's connection to the store."""

    name = identity = "faulty"
    root = client = None

    def __init__(self, world, command):
        self.world, self.command = world, command
        self.folder = FolderStore(world.store, durable=False)
        self.cache = None if world.locking else FOLDERS.user_cache_path / "faulty"

    def listing(self, folder):
        self._call("list", folder)
        files, folders = self.folder.listing(folder)
        for path, versions in self.world.versions.items():
            parent, _, name = path.rpartition("/")
            if parent == folder and not self.world.locking:
                shown = max(n for n, (turn, _) in enumerate(versions) if not n or turn <= self._listed_until())
                self.world.counts["fault: file hidden by a stale listing"] += shown < len(versions) - 1
                files.pop(name, None)
                if versions[shown][1] is not None:
                    files[name] = str(shown)
        return Listing(dict(sorted(files.items())), sorted(folders))

    def read(self, path, version=""):
        self._call("read", path)
        return self.world.versions[path][int(version)][1] if version else self.folder.read(path)

    def write(self, path, data):
        self._call("write", path)
        if self.command.strikes("crash before a write", path):
            self.command.die()
        if not self.world.locking and self.command.strikes("write that lands late", path):
            self.world.in_flight.append(lambda: self._land(path, data))
            raise Unreachable("The store did not answer.", "Try again.")
        self._land(path, data)
        if self.command.strikes("crash after a write", path):
            self.command.die()
        if self.command.strikes("lost reply", path):
            raise Unreachable("The store did not answer.", "Try again.")

    def delete(self, path):
        self.write(path, None)

    def drop_old_versions(self):
        return self.folder.drop_old_versions()

    def clear_cache(self):
        self.folder.clear_cache()

    @contextmanager
    def lock(self, name, wait=True):
        self._call("lock", name)
        if not self.world.locking:
            yield
            return
        with self.folder.lock(name, wait=False):
            self.command.locks += wait
            try:
                yield
            finally:
                self.command.locks -= wait

    def each(self, call, items):
        """Calls made at once can land in any order. Sets are sorted first, since theirs differs between runs."""
        order = list(enumerate(items))
        if all(isinstance(item, str) for _, item in order):
            order.sort(key=lambda pair: pair[1])
        if not self.world.locking:
            self.world.random.shuffle(order)
        return [result for _, result in sorted((n, call(item)) for n, item in order)]

    def _listed_until(self):
        return self.world.turn - self.world.random.randint(self.command.lag // 2, self.command.lag)

    def _call(self, verb, path):
        self.command.step()
        # Whoever came now would wait for the lock, which is the same as coming later.
        if verb in ("write", "lock") and not self.command.locks and self.command.strikes("interleaving", path):
            self.command.fault.meanwhile()
        if verb != "lock" and self.command.strikes("outage", path, lasting=True):
            raise Unreachable("The store did not answer.", "Try again.")

    def _land(self, path, data):
        versions = self.world.versions.setdefault(path, [(0, self.folder.read(path))])
        self.folder.delete(path) if data is None else self.folder.write(path, data)
        versions.append((self.world.turn, data))
