"""Finding the files in a folder that was given as a source."""

from pathlib import Path
from typing import NamedTuple

from fde_engine import limits
from fde_engine.intake.members import SMALLER_PARTS, is_junk, left_out
from fde_engine.intake.readers.unsupported import advice_on

_BUNDLES = {".key", ".numbers", ".pages"}  # A Mac shows such a folder as one document.


class Found(NamedTuple):
    files: list[Path]
    warnings: list[str]


def files_in(folder: Path, name: str, own: Path) -> Found:
    """`name` is what messages call the folder. `own` is where the engine keeps its mirrors, which are no source."""
    found = Found([], [])
    waiting = [folder]
    while waiting:
        path = waiting.pop()
        shown = str(name / path.relative_to(folder))
        try:
            if obstacle := _obstacle(path, is_given=path == folder):
                found.warnings.append(left_out(shown, obstacle))
            elif path.is_file():
                found.files.append(path)
            elif path == folder or path.resolve() != own.resolve():
                waiting += [entry for entry in sorted(path.iterdir(), reverse=True) if not is_junk([entry.name])]
        except OSError as error:
            found.warnings.append(left_out(shown, f"it cannot be opened ({error.strerror})."))
        limits.check(name, len(found.files), limits.MEMBERS, "files", SMALLER_PARTS)
    return found


def _obstacle(path: Path, is_given: bool) -> str:
    if path.is_dir() and path.suffix.lower() in _BUNDLES:
        return advice_on(path.name)
    if is_given:
        return ""
    if path.is_symlink():
        return "it is a link, and links are not followed."
    if path.name.startswith("."):
        return "it is hidden. If it matters, add it by itself."
    if not (path.is_file() or path.is_dir()):
        return "it is neither a file nor a folder."
    return ""
