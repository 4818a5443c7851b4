"""Which engagements and which repo the folder of an agent's session belongs to. No store is asked."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from fde_engine.git.command import ask
from fde_engine.machine.memory import Memory
from fde_engine.machine.mirror import RECORD
from fde_engine.store.layout import is_safe, is_slug


class Ties(NamedTuple):
    mirrors: list[str]  # The slugs of the mirrors in this folder or above it, the nearest first.
    memories: list[str]  # The memory keys of the engagements whose remembered repo holds the folder.
    repo_names: list[str]  # What the store may call the repo: the name of its origin, then that of its folder.

    @property
    def slugs(self) -> list[str]:
        remembered = [key.rpartition("-")[0] for key in self.memories]  # A key is the slug, a hyphen and a hash.
        return list(dict.fromkeys([*self.mirrors, *remembered]))


def find(folder: Path) -> Ties:
    checkout = _main_checkout(folder)
    mirrors = [record.parent.name for record in _mirror_records(folder) if os.path.lexists(record)]
    memories = []
    for key in _subfolders(Memory("").folder):
        repo = Memory(key).get("repo")
        if repo and (folder.is_relative_to(repo) or Path(repo) == checkout):
            memories.append(key)
    return Ties(mirrors, memories, _repo_names(folder, checkout) if checkout else [])


def paths_to_watch(folder: Path) -> list[Path]:
    """The ties cannot change unless one of these paths changes, appears or goes."""
    paths = []
    for above in (folder, *folder.parents):
        paths += [above / "fde", above / ".git/config"]
    paths += _mirror_records(folder)
    memories = Memory("").folder
    paths += [memories, *(memories / key / "repo" for key in _subfolders(memories))]
    if git_folder := _git_folder(folder):
        paths.append(git_folder / "config")
    return paths


def _repo_names(folder: Path, checkout: Path) -> list[str]:
    origin = ask(folder, "config", "--get", "remote.origin.url") or ""
    names = [re.split("[/:]", place.rstrip("/"))[-1].removesuffix(".git") for place in (origin, checkout.name)]
    return list(dict.fromkeys(filter(is_safe, names)))


def _main_checkout(folder: Path) -> Path | None:
    """The repo that holds the folder. A linked worktree belongs to the repo that it was made from."""
    git_folder = _git_folder(folder)
    if git_folder and git_folder.name.startswith("."):
        return git_folder.parent
    return git_folder  # A bare repo or a submodule, whose git folder bears its name.


def _git_folder(folder: Path) -> Path | None:
    if not shutil.which("git"):
        return None
    found = ask(folder, "rev-parse", "--git-common-dir")
    return (folder / found).resolve() if found else None


def _mirror_records(folder: Path) -> list[Path]:
    """Where each mirror in this folder or above it would have its record."""
    places = [above / "fde" for above in (folder, *folder.parents)]
    return [place / slug / RECORD for place in places for slug in filter(is_slug, _subfolders(place))]


def _subfolders(folder: Path) -> list[str]:
    try:
        return sorted(entry.name for entry in os.scandir(folder) if entry.is_dir())
    except OSError:
        return []
