"""The local copy of an engagement's files, and what each was when it last matched the store."""

import json
import os
from pathlib import Path

from fde_engine import limits
from fde_engine.errors import FdeError
from fde_engine.files import remove, write_atomically
from fde_engine.machine.generated_files import is_generated
from fde_engine.store.layout import is_safe

RECORD = ".fde-mirror.json"
FORMAT = 1


class Mirror:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.base: dict[str, str] = {}  # Path to blob.
        self.scaffolds: dict[str, str] = {}  # Path to the hash of the scaffold written there.
        self.skipped: list[str] = []
        self.is_recorded = (root / RECORD).exists()
        try:
            record = json.loads((root / RECORD).read_bytes())
            if record["format"] == FORMAT:
                self.base, self.scaffolds = dict(record["base"]), dict(record["scaffolds"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            pass  # With no base, nothing counts as deleted and differing files are both kept.

    @classmethod
    def near(cls, folder: Path, slug: str) -> "Mirror":
        """`fde/SLUG` in this folder, unless there is none and a folder above has one."""
        here = folder / "fde" / slug
        above = (parent / "fde" / slug for parent in folder.parents)
        return cls(here if here.exists() else next((root for root in above if (root / RECORD).exists()), here))

    def exists(self) -> bool:
        return self.root.is_dir()

    def paths(self) -> list[str]:
        """The files that can be synced. Links and generated files are noted in `skipped`."""
        found: list[str] = []
        self.skipped = []
        pending = [""] if self.exists() else []
        while pending:
            folder = pending.pop()
            for entry in os.scandir(self.root / folder):
                path = folder + entry.name
                if path == RECORD:
                    continue
                if not is_safe(path) or is_generated(entry.name):
                    self.skipped.append(path)
                elif entry.is_dir(follow_symlinks=False):
                    pending.append(f"{path}/")
                else:
                    (found if entry.is_file(follow_symlinks=False) else self.skipped).append(path)
        return sorted(found)

    def owns(self, path: str) -> bool:
        """Whether the path is one to sync, and leads through no link."""
        steps = (self.root.joinpath(*path.split("/")[: n + 1]) for n in range(path.count("/") + 1))
        return is_safe(path) and not is_generated(path) and not any(step.is_symlink() for step in steps)

    def reaches(self, path: str) -> bool:
        """Whether a file can stand at this path without leaving the mirror or replacing something else."""
        file = self.root / path
        return self.owns(path) and (file.is_file() or not (file.exists() or any(p.is_file() for p in file.parents)))

    def read(self, path: str) -> bytes | None:
        if not (file := self.root / path).is_file():
            return None
        if path not in self.base:
            limits.check(file, file.stat().st_size, limits.FILE_BYTES, "bytes", f"Move it out of {self.root}.")
        return file.read_bytes()

    def write(self, path: str, data: bytes | None) -> None:
        if not self.reaches(path):
            hint = f"Remove the link or folder that stands in its way under {self.root}."
            raise FdeError("unsafe-path", f"Cannot write {path} inside the mirror.", hint)
        if data is None:
            remove(self.root / path, self.root)
        else:
            write_atomically(self.root / path, data)

    def save(self) -> None:
        record = {"format": FORMAT, "base": self.base, "scaffolds": self.scaffolds}
        data = json.dumps(record, indent=1, sort_keys=True).encode()
        if self.read(RECORD) != data:
            write_atomically(self.root / RECORD, data)
