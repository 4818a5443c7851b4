"""From the `store` setting to a store. An error in one store is never a reason to use another."""

import re
from pathlib import Path

from fde_engine.errors import FdeError
from fde_engine.fulcra.login import credentials_path
from fde_engine.settings import FOLDERS
from fde_engine.store.folder import FolderStore
from fde_engine.store.protocol import Store

# A scheme, as in s3://bucket or git+file:path, or git's short form, as in git@host:repo.
_URL = re.compile(r"[a-z][\w+.-]*:/|git\+[^/]*:|fulcra:|[\w.-]+@[\w.-]+:", re.I)


def open_store(name: str) -> Store:
    if name.lower() == "fulcra" or (not name and credentials_path().exists()):
        from fde_engine.store.fulcra import FulcraStore

        return FulcraStore(FOLDERS.user_cache_path)
    if not name:
        return default_folder()
    if url := _URL.match(name.strip()):  # The rest of a URL may hold a password, so it is not repeated.
        message = f"The store cannot be a URL ({url[0].rstrip('/')}...)."
        raise FdeError("bad-setting", message, "Name a folder, or fulcra. To mean a folder of that name, start with ./")
    folder = Path(name).expanduser().resolve()
    if not folder.is_dir() and _is_nearly_fulcra(name):
        advice = f"Did you mean fulcra? To make a folder of that name the store, write ./{name}"
        raise FdeError("bad-setting", f"There is no store '{name}'.", advice)
    return FolderStore(folder)


def default_folder() -> FolderStore:
    return FolderStore((FOLDERS.user_data_path / "store").resolve())


def _is_nearly_fulcra(name: str) -> bool:
    from difflib import SequenceMatcher

    is_written_as_path = name.startswith((".", "~")) or "/" in name.rstrip("/")
    return not is_written_as_path and SequenceMatcher(None, name.strip().lower(), "fulcra").ratio() >= 0.75
