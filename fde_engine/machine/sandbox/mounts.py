"""The files that a confined command sees, as arguments for bubblewrap.

The sandbox starts empty and is given what it needs. A read-only view of the whole machine would not do, because a
socket can be connected to through a read-only mount.
"""

# A path that the user may not look at counts as absent. os.path says so, where pathlib would raise.
# ruff: noqa: PTH110, PTH112, PTH113

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from fde_engine.machine.confinement import Confinement, engine_folders, holds_any, homes, is_within, real
from fde_engine.machine.sandbox.toolchains import Toolchains

Access = Literal["writable", "readable", "hidden"]

ROOT, TMP = Path("/"), Path("/tmp")
_SYSTEM_FOLDERS = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "etc", "opt", "sys", "nix/store", "gnu/store")
# The name server's file is often a link into /run, and a browser without the font cache is slow to start.
SYSTEM = [ROOT / name for name in (*_SYSTEM_FOLDERS, "etc/resolv.conf", "var/cache/fontconfig")]
# Root owns these, so it could read them even with no capabilities.
_SYSTEM_SECRETS = [Path("/etc", name) for name in ("shadow", "shadow-", "gshadow", "gshadow-", "ssh", "ssl/private")]
_MADE_ANEW = [TMP, Path("/dev"), Path("/proc")]


class Mounts:
    def __init__(self, confinement: Confinement, private: Path) -> None:
        """`private` is an empty folder that no command can reach."""
        self._named = [path.absolute() for path in (*SYSTEM, *confinement.readable, *confinement.writable)]
        self._homes = homes()
        self._writable = [real(path) for path in confinement.writable]
        self._closed = [*map(real, confinement.hidden), *engine_folders()]
        self._access: dict[Path, Access] = {}
        self._access |= dict.fromkeys(map(real, (*SYSTEM, *confinement.readable)), "readable")
        self._access |= dict.fromkeys(self._writable, "writable")
        self._access |= dict.fromkeys((*self._closed, *self._homes, *_SYSTEM_SECRETS), "hidden")
        self._pointers: list[Path] = []
        self._toolchains: dict[str, Toolchains] = {}
        self._tmp, self._empty_file = private / "tmp", private / "empty"
        self._tmp.mkdir()
        self._empty_file.touch()

    def find_worktrees(self) -> None:
        """A worktree's `.git` file decides which settings and hooks git obeys when the engine later runs it there."""
        folders = [*self._writable, *(child for folder in self._writable for child in folder.iterdir())]
        pointers = (folder / ".git" for folder in folders)
        self._pointers = [pointer for pointer in pointers if os.path.isfile(pointer) and real(pointer) == pointer]

    def toolchains(self, environment: Mapping[str, str]) -> Toolchains:
        path = environment.get("PATH", "")
        if path not in self._toolchains:
            self._toolchains[path] = Toolchains(environment, self._may_be_added)
        return self._toolchains[path]

    def arguments(self, tools: Iterable[Path]) -> list[str]:
        added = [path for path in tools if self._may_be_added(path)]
        wanted: dict[Path, Access] = dict.fromkeys(map(real, added), "readable")
        wanted |= self._access
        wanted |= dict.fromkeys(self._pointers, "readable")
        wanted |= {path: "hidden" for path in _sockets() if _access_around(path, wanted) == "readable"}
        mounts = _needed(wanted)
        links = {
            link: target
            for path in (*self._named, *added)
            for link, target in _links_on_the_way(path)
            if _access_around(link, mounts) == "hidden"
        }
        # Mount points are not made in the /tmp that commands share, where a command could turn one into a link.
        for path in (*wanted, *links):
            if TMP in path.parent.parents:
                mounts.setdefault(TMP / path.parts[2], "hidden")
        return self._spelled_out(mounts, links)

    def _spelled_out(self, mounts: dict[Path, Access], links: dict[Path, Path]) -> list[str]:
        words: list[str | Path] = ["--dev", "/dev", "--proc", "/proc", "--bind", self._tmp, TMP]
        emptied = [ROOT]
        for path, access in sorted(mounts.items()):
            if access == "writable":
                words += ["--bind", path, path]
            elif access == "readable":
                words += ["--ro-bind", path, path]
            elif os.path.exists(path) and not os.path.isdir(path):
                words += ["--ro-bind", self._empty_file, path]
            else:
                words += ["--tmpfs", path]
                emptied.append(path)
        for link, target in links.items():
            words += ["--symlink", target, link]
        # A write outside the task's folder must fail, and not seem to work and then vanish.
        for path in emptied:
            words += ["--remount-ro", path]
        return [str(word) for word in words]

    def _may_be_added(self, path: Path) -> bool:
        """Whether something that the environment names is to be shown."""
        place = real(path)
        passed_through = [place, *(link for link, _ in _links_on_the_way(path))]
        if any(is_within(step, self._writable) for step in passed_through):
            return False  # It is visible already, and a command could have pointed it anywhere.
        if holds_any(place, (*self._homes, *self._closed, TMP)) or is_within(place, _MADE_ANEW[1:]):
            return False
        closed_around = [folder for folder in self._closed if folder in place.parents]
        if any(not holds_any(folder, self._homes) for folder in closed_around):
            return _is_in_virtualenv(place) and not is_within(place, engine_folders())
        return True


def _is_in_virtualenv(path: Path) -> bool:
    """The virtualenv in the user's checkout is a toolchain. Nothing else in a hidden folder is."""
    return any(os.path.exists(folder / "pyvenv.cfg") for folder in path.parents)


def _access_around(path: Path, mounts: Mapping[Path, Access]) -> Access:
    return next((mounts[folder] for folder in path.parents if folder in mounts), "hidden")


def _needed(wanted: dict[Path, Access]) -> dict[Path, Access]:
    """The mounts that change something, with those that hold them in place."""
    mounts: dict[Path, Access] = {}
    for path, access in sorted(wanted.items()):
        around = _access_around(path, mounts)
        if access == around or path in _MADE_ANEW or not os.path.exists(path):
            continue
        if around == "writable":
            # A mount point cannot be renamed, but a plain folder above one can, and another be put in its place.
            for folder in path.parents:
                if folder in mounts:
                    break
                mounts[folder] = "writable"
        mounts[path] = access
    return mounts


def _links_on_the_way(path: Path) -> Iterator[tuple[Path, Path]]:
    """Each link that is followed to reach a path, and what it holds."""
    if not os.path.exists(path):  # This also rules out a loop.
        return
    for step in (*reversed(path.parents), path):
        if step.is_symlink():
            link = real(step.parent) / step.name
            yield link, link.readlink()
            yield from _links_on_the_way(link.parent / link.readlink())


def _sockets() -> set[Path]:
    """The socket files that are in use on this machine."""
    rows = (line.split(maxsplit=7) for line in Path("/proc/net/unix").read_bytes().splitlines())
    names = {os.fsdecode(row[7]) for row in rows if len(row) == 8 and row[7].startswith(b"/")}
    return {real(Path(name)) for name in names}
