"""What the engine needs from a file store. Paths are relative and use `/`."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    from fde_engine.fulcra.client import Client

T = TypeVar("T")
R = TypeVar("R")


class Listing(NamedTuple):
    files: dict[str, str]  # Name to an opaque version.
    folders: list[str]


class Store(Protocol):
    """Every method raises Unreachable when it cannot tell. None and empty mean that nothing is there."""

    name: str  # As given to --store.
    identity: str  # Differs between two accounts of one service.

    @property
    def cache(self) -> Path | None:
        """Where this machine may keep copies of what it read, if the store is far away."""

    @property
    def root(self) -> Path | None:
        """The folder on this machine that holds the files, if there is one."""

    @property
    def client(self) -> "Client | None":
        """The client of the Fulcra account that holds the files, if there is one."""

    def listing(self, folder: str) -> Listing:
        """One level of a folder. It may lag behind writes."""

    def read(self, path: str, version: str = "") -> bytes | None:
        """A file's content. A version from a listing may save the store a look-up."""

    def write(self, path: str, data: bytes) -> None: ...

    def delete(self, path: str) -> None: ...

    def drop_old_versions(self) -> str:
        """Drop the earlier versions of files that were replaced or deleted.

        Returns what the host may still keep and what to do about it, in full sentences, or nothing.
        """

    def clear_cache(self) -> None:
        """Drop this machine's copies of any file that the store no longer holds in that version."""

    def lock(self, name: str, wait: bool = True) -> AbstractContextManager[object]:
        """Keep out the other holders of `name`, as far as this kind of store can."""

    def each(self, call: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Make independent calls to the store, at once where that is faster."""


def walk(store: Store, root: str) -> dict[str, str]:
    """Every file below a folder, by its path from there, with its version."""
    found: dict[str, str] = {}
    folders = [""]
    while folders:
        listings = store.each(lambda folder: store.listing(f"{root}/{folder}".rstrip("/")), folders)
        below = []
        for folder, listing in zip(folders, listings, strict=True):
            found |= {folder + name: version for name, version in listing.files.items()}
            below += [f"{folder}{name}/" for name in listing.folders if not name.startswith(".")]
        folders = below
    return found
