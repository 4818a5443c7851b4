"""An agent's own scripts, kept across machine resets: a flat folder of text files, and a manifest."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from fde_engine.coord import wire
from fde_engine.coord.team import Team
from fde_engine.errors import Damaged, FdeError, UsageError
from fde_engine.files import write_atomically
from fde_engine.hashing import blob_id
from fde_engine.remedies import do
from fde_engine.secret_patterns import Stored

_MANIFEST = "manifest.json"


def push(team: Team, files: Sequence[Path], check_file: Callable[[str, bytes, Stored], None]) -> list[str]:
    """Every file is read and passes `check_file` before any is written, so that one refusal refuses them all."""
    contents: dict[str, bytes] = {}
    listed, now = _manifest(team), wire.iso(wire.now())
    for file in dict.fromkeys(files):
        data, executable = _load(file)
        name = file.name
        if not _is_plain(name) or name in contents:
            raise UsageError(f"The stash cannot hold {file} under the name {name!r}.", "Rename the file.")
        check_file(name, data, partial(team.store.read, _path(team, name)))
        contents[name] = data
        listed[name] = {"sha256": blob_id(data), "size": len(data), "exec": executable, "updated_at": now}
    team.store.each(lambda name: team.store.write(_path(team, name), contents[name]), contents)
    manifest = {"schema": "coord.stash.manifest.v1", "agent": team.agent, "updated_at": now, "files": listed}
    team.store.write(_path(team, _MANIFEST), wire.encode(manifest))
    return list(contents)


def pull(team: Team, names: Sequence[str], folder: Path) -> list[str]:
    """Without names, every file in the manifest."""
    listed = _manifest(team)
    wanted = list(dict.fromkeys(names)) or sorted(listed)
    if unknown := [name for name in wanted if name not in listed]:
        raise FdeError("not-found", f"The stash of {team.agent} has no {unknown[0]!r}.", do("list-stash"))

    def verified(name: str) -> bytes:
        hint = "Nothing was written. Push it again, or pull the others by name."
        if not _is_plain(name):
            raise Damaged("corrupt", f"The stash lists {name!r}, which is not a plain file name.", hint)
        if (data := team.store.read(_path(team, name))) is None:
            raise Damaged("missing", f"The stash lists {name}, but the file is not there.", hint)
        if blob_id(data) != listed[name].get("sha256"):
            raise Damaged("corrupt", f"The stashed {name} does not match its checksum.", hint)
        return data

    for name, data in zip(wanted, team.store.each(verified, wanted), strict=True):
        _restore(folder / name, data, listed[name].get("exec") is True)
    return wanted


def entries(team: Team) -> list[dict[str, Any]]:
    blank = {"size": 0, "sha256": "", "exec": False, "updated_at": ""}
    listed = sorted(_manifest(team).items())
    return [{"name": name, **{key: entry.get(key, blank[key]) for key in blank}} for name, entry in listed]


def _manifest(team: Team) -> dict[str, dict[str, Any]]:
    path = _path(team, _MANIFEST)
    data = team.store.read(path)
    if data is None:
        return {}
    files = wire.decode(data).get("files")
    if not isinstance(files, dict) or not all(isinstance(entry, dict) for entry in files.values()):
        raise Damaged("corrupt", f"{path} is not a stash manifest.", "Repair it, or delete it and push again.")
    return files


def _load(file: Path) -> tuple[bytes, bool]:
    """coord-engine reads a stash as text, so other encodings and line endings would fail its checksum."""
    try:
        data, mode = file.read_bytes(), file.stat().st_mode
        data.decode()
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.", "Name files that you can read.") from error
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text.", "A stash holds only UTF-8 text. Convert it.") from None
    if b"\r" in data:
        raise UsageError(f"{file} has carriage returns.", "A stash holds only LF line endings. Convert it.")
    return data, bool(mode & 0o111)


def _restore(file: Path, data: bytes, executable: bool) -> None:
    try:
        write_atomically(file, data)
        mode = file.stat().st_mode & 0o666
        if executable:
            mode |= (mode & 0o444) >> 2  # Whoever may read it may run it.
        file.chmod(mode)
    except OSError as error:
        raise FdeError("unwritable", f"Cannot write {file}: {error.strerror}.", "Choose another folder.") from error


def _is_plain(name: str) -> bool:
    is_reserved = name in ("", ".", _MANIFEST) or name.startswith("..")
    return not is_reserved and name.isprintable() and not {"/", "\\"} & set(name)


def _path(team: Team, name: str) -> str:
    return team.path(f"_coord/agents/{team.agent}/stash/{name}")
