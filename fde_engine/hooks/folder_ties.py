"""What the folder of an agent's session is tied to. All of it is found on this machine."""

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
    mirrors: list[str]  # Slugs, the nearest first.
    memories: list[str]  # Keys of engagements whose remembered repo holds the folder.
    repo_names: list[str]

    @property
    def slugs(self) -> list[str]:
        return list(dict.fromkeys([*self.mirrors, *(key.rpartition("-")[0] for key in self.memories)]))


def find(folder: Path) -> Ties:
    git_folder = _git_folder(folder)
    # A linked worktree belongs to the repo that it was made from.
    checkout = git_folder and (git_folder.parent if git_folder.name.startswith(".") else git_folder)
    mirrors = [record.parent.name for record in _mirror_records(folder) if os.path.lexists(record)]
    repos = {key: Path(repo) for key in _within(Memory("").folder) if (repo := Memory(key).get("repo"))}
    memories = [key for key, repo in repos.items() if folder.is_relative_to(repo) or repo == checkout]
    names = []
    if checkout:
        origin = ask(folder, "config", "--get", "remote.origin.url") or ""
        names = [re.split("[/:]", place.rstrip("/"))[-1].removesuffix(".git") for place in (origin, checkout.name)]
    return Ties(mirrors, memories, list(dict.fromkeys(filter(is_safe, names))))


def evidence(folder: Path) -> list[Path]:
    """The paths, there or not, of which one changes whenever the ties do."""
    memories, git_folder = Memory("").folder, _git_folder(folder)
    return [
        *(above / name for above in (folder, *folder.parents) for name in ("fde", ".git/config")),
        *_mirror_records(folder),
        memories,
        *(memories / key / "repo" for key in _within(memories)),
        *([git_folder / "config"] if git_folder else []),
    ]


def _git_folder(folder: Path) -> Path | None:
    found = shutil.which("git") and ask(folder, "rev-parse", "--git-common-dir")
    return (folder / found).resolve() if found else None


def _mirror_records(folder: Path) -> list[Path]:
    places = [above / "fde" for above in (folder, *folder.parents)]
    return [place / slug / RECORD for place in places for slug in filter(is_slug, _within(place))]


def _within(folder: Path) -> list[str]:
    try:
        return sorted(entry.name for entry in os.scandir(folder) if entry.is_dir())
    except OSError:
        return []
