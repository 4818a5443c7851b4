"""A store in a local folder. It locks, so its decisions are final."""

import errno
import os
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fde_engine.errors import FdeError, ReadOnly, Unreachable
from fde_engine.files import remove, write_atomically
from fde_engine.store.layout import LOCKS
from fde_engine.store.protocol import Listing, R, T
from fde_engine.store.shared_folders import file_permissions, make_folder


class FolderStore:
    cache = None
    client = None

    def __init__(self, root: Path, durable: bool = True) -> None:
        self.root = root
        self.name = self.identity = str(root)
        self.durable = durable

    def listing(self, folder: str) -> Listing:
        found = Listing({}, [])
        try:
            for entry in os.scandir(self.root / folder):
                if entry.is_dir(follow_symlinks=False):
                    found.folders.append(entry.name)
                elif entry.is_file(follow_symlinks=False) and not entry.name.startswith("."):
                    found.files[entry.name] = ""
        except FileNotFoundError:
            pass
        except OSError as error:
            raise self._unreachable("list", error) from error
        return found

    def read(self, path: str, version: str = "") -> bytes | None:
        try:
            with open(f"{self.name}/{path}", "rb", buffering=0) as file:  # noqa: PTH123 - the hot path of a read
                return file.read()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except OSError as error:
            raise self._unreachable("read", error) from error

    def write(self, path: str, data: bytes) -> None:
        file = self.root / path
        try:
            make_folder(file.parent, self.root)
            write_atomically(file, data, self.durable, file_permissions(file.parent))
        except OSError as error:
            raise self._unreachable("write", error) from error

    def delete(self, path: str) -> None:
        try:
            remove(self.root / path, self.root.joinpath(*path.split("/")[:2]))
        except OSError as error:
            raise self._unreachable("delete", error) from error

    def drop_old_versions(self) -> str:
        return ""

    def clear_cache(self) -> None:
        """A folder is read in place, so there are no copies."""

    @contextmanager
    def lock(self, name: str, wait: bool = True) -> Iterator[None]:
        from filelock import FileLock, Timeout

        file = self.root / LOCKS / f"{name}.lock"
        try:
            make_folder(file.parent, self.root)
            lock = FileLock(file, mode=0o644 | file_permissions(file.parent))
            lock.acquire(timeout=300 if wait else 0, poll_interval=0.01)
        except Timeout:
            message = f"Another fde-engine process holds the lock on {name}."
            raise FdeError("busy", message, "Wait for it to finish, or end it.") from None
        except OSError as error:
            raise self._unreachable("lock", error) from error
        try:
            yield
        finally:
            lock.release()

    def each(self, call: Callable[[T], R], items: Iterable[T]) -> list[R]:
        return [call(item) for item in items]

    def _unreachable(self, verb: str, error: OSError) -> Unreachable:
        message = f"Cannot {verb} {error.filename or 'a file'} in the store: {error.strerror}."
        root = shlex.quote(str(self.root))
        if verb not in ("list", "read") and error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            advice = (
                "The store is read-only for you. To share it, its owner gives it to a group that you are both in:"
                f" chgrp -R GROUP {root} && chmod -R g+rwX {root}"
            )
            return ReadOnly(message, "Its disk is mounted read-only." if error.errno == errno.EROFS else advice)
        return Unreachable(message, f"Check that {self.root} is a folder that you can use, with free space.")
