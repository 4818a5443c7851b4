"""Removing redacted texts from the files that people read and edit: views, the playbook and mirrors."""

import os
from collections.abc import Sequence
from pathlib import Path

from fde_engine.files import remove, write_atomically
from fde_engine.machine.generated_files import is_generated
from fde_engine.render import markers, playbook
from fde_engine.store.journal.eraser import Eraser, erased, erased_text


def erased_file(erasers: Sequence[Eraser], data: bytes) -> bytes:
    """A file without the texts. The engine's parts of it get new checksums, or they would pass for edited."""
    clean = erased(erasers, data)
    if clean == data or b"<!-- fde-engine:" not in data:
        return clean
    old, new = data.decode(errors="surrogateescape"), clean.decode(errors="surrogateescape")
    return playbook.resealed(old, markers.resealed(old, new)).encode(errors="surrogateescape")


def erase_in_folder(erasers: Sequence[Eraser], root: Path) -> None:
    """A mirror's links, hidden files and generated folders are someone's own. A write that was cut short is ours."""
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and not is_generated(name)]
        for file in (Path(folder, name) for name in names if not name.startswith(".") or name.endswith(".tmp")):
            if file.is_symlink() or not file.is_file():
                continue
            data = file.read_bytes()
            if (clean := erased_file(erasers, data)) != data:
                write_atomically(file, clean)
            renamed = root / erased_text(erasers, str(file.relative_to(root)))
            if not renamed.exists():
                write_atomically(renamed, clean)
                remove(file, root)
            elif renamed != file and renamed.read_bytes() == clean:
                remove(file, root)
