"""The files of one commit, as seen from one folder of the repo."""

import json
import re
import tomllib
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from fde_engine.git.command import git, nul_split, try_git
from fde_engine.git.repo import Repo
from fde_engine.text import decode

FILE_BYTES = 200_000  # A larger file counts as empty. No manifest that a person wrote is so long.


class Tree:
    """A commit's paths and texts. Only git's objects are read, so a link leads nowhere and no filter runs."""

    def __init__(self, repo: Repo, commit: str) -> None:
        self.root = repo.root
        self.commit = commit
        paths = nul_split(git(repo.root, "ls-tree", "-r", "-z", "--name-only", commit))
        mirrored = repo.mirrored([path for path in paths if "fde/" in path])
        self.paths = [path for path in paths if path not in mirrored] if mirrored else paths
        self.unreadable: set[str] = set()  # The files that were wanted, and could not be parsed.
        self._texts: dict[str, str] = {}

    def texts(self, paths: list[str]) -> list[str]:
        """One git process reads all those that have not been read yet."""
        wanted = [path for path in dict.fromkeys(paths) if path not in self._texts and path.isprintable()]
        if wanted:
            names = "".join(f"{self.commit}:{path}\n" for path in wanted)
            answers = try_git(self.root, "cat-file", "--batch", stdin=names.encode()).stdout
            for path in wanted:
                header, _, answers = answers.partition(b"\n")
                if found := re.fullmatch(rb"\w+ (\w+) (\d+)", header):
                    size = int(found[2])
                    if found[1] == b"blob" and size <= FILE_BYTES:
                        self._texts[path] = _as_text(answers[:size])
                    answers = answers[size + 1 :]
                self._texts.setdefault(path, "")
        return [self._texts.get(path, "") for path in paths]


def _as_text(data: bytes) -> str:
    """Nearly all are ASCII, and those are spared the slow search for an encoding."""
    if data.isascii() and b"\0" not in data:
        return data.decode().replace("\r\n", "\n").replace("\r", "\n")
    return decode(data) or ""


class Folder:
    """A folder of a tree. A file that is missing or cannot be parsed reads as empty."""

    def __init__(self, tree: Tree, path: str = "") -> None:
        self.tree = tree
        self.path = path
        self.prefix = f"{path}/" if path else ""

    @cached_property
    def paths(self) -> list[str]:
        """Every file below it, from here."""
        if not self.prefix:
            return self.tree.paths
        return [path.removeprefix(self.prefix) for path in self.tree.paths if path.startswith(self.prefix)]

    @cached_property
    def names(self) -> list[str]:
        """The files that lie directly in it."""
        return [path for path in self.paths if "/" not in path]

    @cached_property
    def _path_set(self) -> frozenset[str]:
        return frozenset(self.paths)

    def has(self, path: str) -> bool:
        return path in self._path_set

    def present(self, *paths: str) -> list[str]:
        return [path for path in paths if self.has(path)]

    def under(self, *starts: str) -> list[str]:
        return [path for path in self.paths if path.startswith(starts)]

    def child(self, name: str) -> "Folder":
        return Folder(self.tree, self.prefix + name)

    @cached_property
    def lineage(self) -> list["Folder"]:
        """Itself, and each folder above it up to the repo's top."""
        if not self.path:
            return [self]
        return [self, *Folder(self.tree, self.path.rpartition("/")[0]).lineage]

    def from_top(self, paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.prefix + path for path in paths)

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        present = self.present(*paths)
        return dict(zip(present, self.tree.texts(list(self.from_top(present))), strict=True))

    def text(self, path: str) -> str:
        return self.texts([path]).get(path, "")

    def toml(self, path: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text(path))
        except (ValueError, RecursionError):
            self.tree.unreadable.add(self.prefix + path)
            return {}

    def json(self, path: str) -> dict[str, Any]:
        try:
            return table(json.loads(self.text(path))) if self.has(path) else {}
        except (ValueError, RecursionError):
            self.tree.unreadable.add(self.prefix + path)
            return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table that the keys lead to in parsed data, which may have any shape at all."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """A string, or the strings of a list."""
    return [entry for entry in (value if isinstance(value, list) else [value]) if isinstance(entry, str)]
