"""From the `store` setting to a store. An error in one is never a reason to use the other."""

from pathlib import Path

from fde_engine.fulcra.login import credentials_path
from fde_engine.settings import FOLDERS
from fde_engine.store.folder import FolderStore
from fde_engine.store.protocol import Store


def open_store(name: str) -> Store:
    if name.lower() == "fulcra" or (not name and credentials_path().exists()):
        from fde_engine.store.fulcra import FulcraStore

        return FulcraStore(FOLDERS.user_cache_path)
    return FolderStore(Path(name).expanduser().resolve()) if name else default_folder()


def default_folder() -> FolderStore:
    return FolderStore((FOLDERS.user_data_path / "store").resolve())
