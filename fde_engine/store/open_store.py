"""From the `store` setting to a store. An error in one store is never a reason to use another."""

import os
import re
from pathlib import Path

from fde_engine.errors import FdeError
from fde_engine.files import with_home
from fde_engine.fulcra.login import credentials_path
from fde_engine.settings import FOLDERS
from fde_engine.store.folder import FolderStore
from fde_engine.store.layout import JOURNALS
from fde_engine.store.protocol import Store

# A scheme, as in s3://bucket or git+file:path, or git's short form, as in git@host:repo.
_URL = re.compile(r"[a-z][\w+.-]*:/|git\+[^/]*:|fulcra:|[\w.-]+@[\w.-]+:", re.I)


def open_store(name: str) -> Store:
    if name.lower() == "fulcra" or (not name and credentials_path().exists()):
        from fde_engine.store.fulcra import FulcraStore

        return FulcraStore(FOLDERS.user_cache_path)
    if not name:
        return default_folder()
    if name.startswith("git+"):
        from fde_engine.store.git.store import GitStore

        return GitStore(name, FOLDERS.user_cache_path)
    if name.startswith("s3://"):
        return _open_bucket(name)
    if url := _URL.match(name.strip()):  # The rest of a URL may hold a password, so it is not repeated.
        message = f"The store cannot be a URL of this kind ({url[0].rstrip('/')}...)."
        advice = "Name a folder, fulcra, git+URL or s3://BUCKET/PREFIX. To mean a folder of that name, start with ./"
        raise FdeError("bad-setting", message, advice)
    folder = with_home(name).resolve()
    if not folder.is_dir() and _is_nearly_fulcra(name):
        advice = f"Did you mean fulcra? To make a folder of that name the store, write ./{name}"
        raise FdeError("bad-setting", f"There is no store '{name}'.", advice)
    if _is_bare_repo(folder) and not (folder / JOURNALS).is_dir():
        advice = f"To keep engagements in its commits, write git+{folder.as_uri()}"
        raise FdeError("bad-setting", f"{folder} is a bare git repo, so it cannot be a folder store.", advice)
    return FolderStore(folder)


def default_folder() -> FolderStore:
    return FolderStore((FOLDERS.user_data_path / "store").resolve())


def _open_bucket(url: str) -> Store:
    from importlib.util import find_spec

    if find_spec("obstore") is None:
        advice = "Install fde-engine with its `s3` extra, as in pip install 'fde-engine[s3]'."
        raise FdeError("bad-setting", "A store in a bucket needs obstore, which is not installed.", advice)
    from fde_engine.store.s3.store import S3Store

    return S3Store(url, FOLDERS.user_cache_path)


def _is_bare_repo(folder: Path) -> bool:
    return all(os.path.lexists(folder / name) for name in ("HEAD", "objects", "refs"))


def _is_nearly_fulcra(name: str) -> bool:
    from difflib import SequenceMatcher

    is_written_as_path = name.startswith((".", "~")) or "/" in name.rstrip("/")
    return not is_written_as_path and SequenceMatcher(None, name.strip().lower(), "fulcra").ratio() >= 0.75
