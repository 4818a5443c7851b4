"""A finder that looks on as the others find modules, to attach to the runners and to keep off the user's source."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing `typing` would slow down the start of every process.
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    from .log import Log
    from .source_paths import SourcePaths


class Finder:
    def __init__(self, paths: SourcePaths | None, log: Log | None) -> None:
        self._paths = paths
        self._log = log
        self._finding: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_runner = name in ("pluggy", "unittest")
        # Another finder may ask all the finders in its turn, as this one does.
        if name in self._finding or name.startswith("_fde_hook") or not (is_runner or self._paths):
            return None
        self._finding.add(name)
        try:
            spec = _ask_finders(name, path, target)
        finally:
            self._finding.discard(name)
        if spec and self._paths:
            spec = _redirected(spec, self._paths)
        if spec and is_runner and self._log:
            _attach_once_loaded(spec, self._log)
        return spec


def _ask_finders(name: str, path: Any, target: Any) -> ModuleSpec | None:
    for finder in list(sys.meta_path):
        if not hasattr(finder, "find_spec"):
            return None  # Only Python itself knows how to ask a finder of the old kind.
        spec = finder.find_spec(name, path, target)
        if spec is not None:
            return spec
    return None


def _redirected(spec: ModuleSpec, paths: SourcePaths) -> ModuleSpec:
    """An editable install's finder leads to the user's source, whatever `sys.path` holds."""
    if spec.origin is None or not spec.has_location:
        folders = list(spec.submodule_search_locations or ())
        redirected = [paths.redirect(folder) for folder in folders]
        if redirected != folders:
            spec.submodule_search_locations = redirected
        return spec
    origin = paths.redirect(spec.origin)
    if origin == spec.origin:
        return spec

    from importlib.machinery import PathFinder
    from importlib.util import spec_from_file_location

    if os.path.exists(origin):
        found = spec_from_file_location(spec.name, origin)
    else:
        # A module may have become a package, or the other way round.
        place = origin if spec.submodule_search_locations is None else os.path.dirname(origin)
        found = PathFinder.find_spec(spec.name, [os.path.dirname(place)])
    if found is None:
        raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
    return found


def _attach_once_loaded(spec: ModuleSpec, log: Log) -> None:
    loader: Any = spec.loader
    if getattr(loader, "name", None) != spec.name:
        return  # The loader serves other modules too.

    def exec_module(module: ModuleType) -> None:
        del loader.exec_module
        loader.exec_module(module)
        if hasattr(module, "PluginManager"):
            from . import pytest_hook

            pytest_hook.attach(module, log)
        elif hasattr(module, "TestProgram"):
            from . import unittest_hook

            unittest_hook.attach(module, log)

    loader.exec_module = exec_module
