"""Where a store keeps its records: in Fulcra's annotations, or as one file each in any other store."""

from datetime import datetime
from typing import Any, Protocol

from fde_engine.coord import wire
from fde_engine.store.protocol import Store

Row = dict[str, Any]  # `id`, `recorded_at`, `sources`, `tags` and `note`. Anyone may have written it.


class Channels(Protocol):
    def provide(self, name: str) -> str:
        """The id of the channel with this name, which is created if there is none."""

    def append(self, channel: str, row: Row) -> None: ...

    def between(self, channel: str, start: datetime, end: datetime) -> list[Row]:
        """The rows of that period, in any order and perhaps with repeats."""


class FolderChannels:
    def __init__(self, store: Store, root: str) -> None:
        self._store = store
        self._root = root

    def provide(self, name: str) -> str:
        import uuid

        return str(uuid.uuid5(uuid.NAMESPACE_URL, name))

    def append(self, channel: str, row: Row) -> None:
        name = f"{wire.stamp(datetime.fromisoformat(row['recorded_at']))}-{row['id']}.json"
        self._store.write(f"{self._root}/{channel}/{name}", wire.encode(row))

    def between(self, channel: str, start: datetime, end: datetime) -> list[Row]:
        folder = f"{self._root}/{channel}"
        first, last = wire.stamp(start), wire.stamp(end)
        names = [name for name in self._store.listing(folder).files if first <= name < last]
        return [wire.decode(self._store.read(f"{folder}/{name}")) for name in names]


def channels_of(store: Store, local_root: str) -> Channels:
    if store.client is None:
        return FolderChannels(store, local_root)
    from fde_engine.fulcra.record_api import Records

    return Records(store.client)
