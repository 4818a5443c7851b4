"""The local copy of an engagement's files, and what each was when it last matched the store."""

import json
import os
from collections import defaultdict
from pathlib import Path

from fde_engine import limits
from fde_engine.documents.catalog import DOCUMENT_PATHS
from fde_engine.errors import FdeError
from fde_engine.files import remove, write_atomically
from fde_engine.machine.generated_files import is_generated
from fde_engine.store.layout import is_safe
from fde_engine.store.names import folded
from fde_engine.text import well_formed

RECORD = ".fde-mirror.json"
FORMAT = 1
# With this file the mirror keeps itself out of any repo that is around it, even one that is made later.
GITIGNORE = ".gitignore"
_IGNORE_ALL = b"# The store holds these files, so git need not. To commit them all the same, empty this file.\n*\n"


class Mirror:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.base: dict[str, str] = {}  # Path to blob.
        self.scaffolds: dict[str, str] = {}  # Path to the hash of the scaffold written there.
        self.redactions: list[str] = []  # The ids of those that its files have been cleared for.
        self.skipped: list[str] = []
        self._spellings: defaultdict[str, set[str]] | None = None  # The paths that are there, by folded name.
        self.is_recorded = (root / RECORD).exists()
        try:
            record = json.loads((root / RECORD).read_bytes())
            if record["format"] == FORMAT:
                self.base, self.scaffolds = dict(record["base"]), dict(record["scaffolds"])
                self.redactions = list(record.get("redactions", ()))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            pass  # With no base, nothing counts as deleted and differing files are both kept.

    @classmethod
    def near(cls, folder: Path, slug: str) -> "Mirror":
        """`fde/SLUG` in this folder, unless there is none and a folder above has one."""
        here = folder / "fde" / slug
        if not here.exists():
            for parent in folder.parents:
                if (parent / "fde" / slug / RECORD).exists():
                    return cls(parent / "fde" / slug)
        return cls(here)

    def exists(self) -> bool:
        return self.root.is_dir()

    def paths(self) -> list[str]:
        """The files that can be synced. Links, and hidden and generated files, are noted in `skipped`."""
        self.skipped = []
        listed = set(self._files_below("")) if self.exists() else set()
        # A disk that folds names may list a file in another spelling than the one that it was written under.
        unlisted = {*DOCUMENT_PATHS, *self.base} - listed
        respelled = {folded(path): path for path in sorted(unlisted) if (self.root / path).is_file()}
        found = [path if path in self.base else respelled.get(folded(path), path) for path in listed]
        self._spellings = defaultdict(set)
        for path in found:
            self._spellings[folded(path)].add(path)
        return sorted(set(found))

    def owns(self, path: str) -> bool:
        """Whether the path is one to sync, leads through no link, and does not lead to another path's file."""
        if not is_safe(path) or is_generated(path) or self._leads_to_namesake(path):
            return False
        steps = [Path(path), *Path(path).parents[:-1]]
        return not any((self.root / step).is_symlink() for step in steps)

    def reaches(self, path: str) -> bool:
        """Whether a file can stand at this path without leaving the mirror or replacing something else."""
        if not self.owns(path):
            return False
        file = self.root / path
        if file.exists():
            return file.is_file()
        return not any(parent.is_file() for parent in file.parents)

    def read(self, path: str) -> bytes | None:
        file = self.root / path
        if not file.is_file() or self._leads_to_namesake(path):
            return None
        if path not in self.base:
            limits.check(file, file.stat().st_size, limits.FILE_BYTES, "bytes", f"Move it out of {self.root}.")
        return file.read_bytes()

    def write(self, path: str, data: bytes | None) -> None:
        if not self.reaches(path):
            advice = f"Remove the link, folder or file that stands in its way under {self.root}."
            raise FdeError("unsafe-path", f"Cannot write {path} inside the mirror.", advice)
        if data is None:
            remove(self.root / path, self.root)
            self._spellings_of(path).discard(path)
        else:
            write_atomically(self.root / path, data)
            self._spellings_of(path).add(path)

    def save(self) -> None:
        record = {"format": FORMAT, "base": self.base, "scaffolds": self.scaffolds}
        if self.redactions:
            record["redactions"] = self.redactions
        data = json.dumps(record, indent=1, sort_keys=True).encode()
        if self.read(RECORD) != data:
            write_atomically(self.root / RECORD, data)
        if not os.path.lexists(self.root / GITIGNORE):
            write_atomically(self.root / GITIGNORE, _IGNORE_ALL)

    def _files_below(self, folder: str) -> list[str]:
        found = []
        for entry in os.scandir(self.root / folder):
            path = folder + entry.name
            if path in (RECORD, GITIGNORE):
                continue
            is_wanted = is_safe(path) and not is_generated(entry.name)
            if is_wanted and entry.is_dir(follow_symlinks=False):
                found += self._files_below(f"{path}/")
            elif is_wanted and entry.is_file(follow_symlinks=False):
                found.append(path)
            else:
                self.skipped.append(well_formed(path))
        return found

    def _leads_to_namesake(self, path: str) -> bool:
        """Whether the disk folds this path onto a file whose name differs in case."""
        spellings = self._spellings_of(path)
        return bool(spellings) and path not in spellings and (self.root / path).exists()

    def _spellings_of(self, path: str) -> set[str]:
        if self._spellings is None:
            self.paths()
        assert self._spellings is not None
        return self._spellings[folded(path)]
