"""The pack's folder. It replaces only files that an earlier pack of the same round wrote, and that nobody changed."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from fde_engine.errors import FdeError
from fde_engine.files import remove, write_atomically
from fde_engine.hashing import blob_id
from fde_engine.machine.generated_files import is_generated
from fde_engine.rules.deliveries import round_to_deliver
from fde_engine.session.session import Session

RECORD = ".fde-delivery.json"
_IGNORE_ALL = b"# This pack is no part of any repo that it lies in.\n*\n"


class _Record(BaseModel):
    format: int = 1
    engagement: str
    round: int
    files: dict[str, list[str]] = {}  # The hash of each. While a pack is being replaced, the old one counts too.


def folder_name(session: Session) -> str:
    number = round_to_deliver(session.state)
    return f"{session.slug}-delivery" if number == 1 else f"{session.slug}-delivery-{number}"


class PackFolder:
    def __init__(self, session: Session, root: Path) -> None:
        """Raises if the folder is not this pack's to write, so that nothing is done in vain."""
        self.root = root
        history = session.state.history
        self._blank = _Record(engagement=f"{session.slug} {history[0].at}", round=round_to_deliver(session.state))
        if root.resolve().is_relative_to(session.mirror.root.resolve()):
            raise self._refusal("lies in the mirror, whose files go to the store")
        self._earlier_files()

    def write(self, files: Mapping[str, bytes], archive: Path) -> None:
        earlier = self._earlier_files()
        files = {".gitignore": _IGNORE_ALL, **files}
        hashes = {path: [blob_id(data)] for path, data in files.items()} | {archive.name: [_hash(archive)]}
        for path in hashes.keys() - earlier.keys():
            if os.path.lexists(self.root / path) or not self._is_inside(path):
                raise self._refusal(f"holds a {path} that the engine did not write")

        self._save({path: earlier.get(path, []) + hashes.get(path, []) for path in earlier | hashes})
        for path in earlier.keys() - hashes.keys():
            remove(self.root / path, self.root)
        for path, data in files.items():
            write_atomically(self.root / path, data)
        partial = shutil.copyfile(archive, self.root / f".{archive.name}.tmp")
        partial.replace(self.root / archive.name)
        self._save(hashes)

    def _earlier_files(self) -> dict[str, list[str]]:
        if not os.path.lexists(self.root):
            return {}
        if not self.root.is_dir():
            raise self._refusal("is not a folder")
        if all(is_generated(entry.name) and entry.is_file() for entry in self.root.iterdir()):
            return {}
        try:
            record = _Record.model_validate_json((self.root / RECORD).read_bytes())
        except (FileNotFoundError, ValidationError):
            raise self._refusal("holds other files") from None
        if (record.engagement, record.round) != (self._blank.engagement, self._blank.round):
            raise self._refusal("holds the pack of another engagement or round")
        present = {path: known for path, known in record.files.items() if os.path.lexists(self.root / path)}
        for path, known in present.items():
            if not (self._is_inside(path) and (self.root / path).is_file() and _hash(self.root / path) in known):
                raise self._refusal(f"holds an earlier pack, whose {path} was changed since")
        return present

    def _is_inside(self, path: str) -> bool:
        return (self.root / path).resolve().is_relative_to(self.root.resolve())

    def _save(self, files: dict[str, list[str]]) -> None:
        record = self._blank.model_copy(update={"files": dict(sorted(files.items()))})
        write_atomically(self.root / RECORD, record.model_dump_json(indent=1).encode())

    def _refusal(self, reason: str) -> FdeError:
        return FdeError("exists", f"{self.root} {reason}.", "Nothing there was touched. Move it, or name a new folder.")


def _hash(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
