"""What a confined command may touch, and the places that it never sees."""

import os
import pwd
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fde_engine.settings import FOLDERS


class Confinement(NamedTuple):
    """Where two paths overlap the deeper one decides, and where they are the same `hidden` does.

    The first writable folder also holds the commands' home, so that a later shell finds what an earlier one fetched.
    """

    writable: tuple[Path, ...]
    readable: tuple[Path, ...]
    hidden: tuple[Path, ...]


def homes() -> list[Path]:
    """The home that HOME names and the one that the account has, which may differ."""
    found = [Path.home()]
    with suppress(KeyError):  # A container's user may have no account.
        found.append(Path(pwd.getpwuid(os.getuid()).pw_dir))
    return [real(home) for home in found if real(home) != Path("/")]


def engine_folders() -> list[Path]:
    """They are usually in the home, but XDG variables can put them anywhere."""
    return [real(folder) for folder in (FOLDERS.user_data_path, FOLDERS.user_cache_path, FOLDERS.user_config_path)]


def real(path: Path) -> Path:
    """Unlike Path.resolve, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def holds_any(folder: Path, paths: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for path in paths)
