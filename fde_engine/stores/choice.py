"""From the `store` setting to a store."""

from pathlib import Path

from fde_engine.settings import FOLDERS
from fde_engine.stores.folder import FolderStore
from fde_engine.stores.protocol import Store


def open_store(name: str) -> Store:
    return FolderStore((Path(name).expanduser() if name else FOLDERS.user_data_path / "store").resolve())
