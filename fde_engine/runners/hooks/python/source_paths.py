"""Telling which paths lead into the source in the user's checkout, and where the same place is in ours."""

from __future__ import annotations

import os

_INSTALLED_FOLDERS = {"node_modules", "site-packages", "dist-packages"}
# What a virtual environment, a conda environment and an installation of Python hold at their top.
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta", "bin/python3")


class SourcePaths:
    def __init__(self, users_checkout: str, checkout: str) -> None:
        self.users_checkout = os.path.realpath(users_checkout)
        self.checkout = os.path.realpath(checkout)

    def redirect(self, path: str) -> str:
        """The same place in our checkout if the path leads into the user's source, and otherwise the path itself."""
        if not os.path.isabs(path):
            return path
        real = os.path.realpath(path)
        if not _is_within(real, self.users_checkout) or _is_within(real, self.checkout):
            return path
        parts = os.path.relpath(real, self.users_checkout).split(os.sep)
        if self._is_installed(parts):
            return path
        return os.path.normpath(os.path.join(self.checkout, *parts))

    def _is_installed(self, parts: list[str]) -> bool:
        if _INSTALLED_FOLDERS.intersection(parts):
            return True
        if parts[0] == "bin" and _is_environment(self.users_checkout):
            return True
        folders = (os.path.join(self.users_checkout, *parts[:depth]) for depth in range(1, len(parts) + 1))
        return any(map(_is_environment, folders))


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def _is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, mark)) for mark in _ENVIRONMENT_MARKS)
