"""The layers of docs/architecture.md, checked on every import, those inside functions too."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import fde_engine

PACKAGE = Path(fde_engine.__file__).parent
LAYERS = [
    {"__main__"},
    {"cli"},
    {"console", "mcp", "web"},
    {"run"},
    {"actions"},
    {"delegation", "delivery"},
    {"attempts"},
    {"platforms"},
    {"workers", "hooks", "intake"},
    {"session"},
    {"render", "survey"},
    {"coord", "git"},
    {"machine"},
    {"store"},
    {"fulcra"},
    {"rules"},
    {"engagement", "runners"},
    {"documents"},
    {
        "settings",
        "secret_patterns",
        "secret_rules",
        "packed_text",
        "limits",
        "parallel",
        "progress",
        "errors",
        "remedies",
    },
    {"phases", "hashing", "files", "text", "zip_files", "__init__"},
]
FILES = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and not node.level:  # Only the hooks, which are copied out, go by dots.
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def own_imports(path):
    names = (name.removeprefix("fde_engine.") for name in imported(path) if name.startswith("fde_engine."))
    places = ((name, parent := name.rpartition(".")[0], f"{parent}.__init__", "__init__") for name in names)
    return {next(filter(FILES.get, candidates)) for candidates in places}


def layer(module):
    return next(depth for depth, names in enumerate(LAYERS) if module.partition(".")[0] in names)


@pytest.mark.slow
def test_imports_point_down_and_form_no_cycle():
    graph = {module: own_imports(path) for module, path in FILES.items()}
    assert [(module, used) for module in graph for used in graph[module] if layer(used) < layer(module)] == []
    TopologicalSorter(graph).prepare()


def test_the_rules_use_no_clock_and_no_input_or_output():
    pure = [path for folder in ("rules", "engagement", "documents") for path in PACKAGE.glob(f"{folder}/**/*.py")]
    used = {name.partition(".")[0] for path in pure for name in imported(path)}
    assert not used & {"os", "pathlib", "time", "datetime", "random", "subprocess", "httpx"}


def test_the_public_python_api_is_the_version_alone():
    assert fde_engine.__all__ == ["__version__"]


def library_imports():
    names = {name for path in FILES.values() for name in imported(path)}
    return {name for name in names if name.partition(".")[0] not in ("fde_engine", "__future__")}


@pytest.mark.slow
def test_every_library_that_is_imported_is_a_declared_dependency():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    requirements = list(project["dependencies"])
    for extra, more in project["optional-dependencies"].items():
        if extra != "dev":
            requirements += more
    declared = {canonicalize_name(Requirement(text).name) for text in requirements}
    providers = packages_distributions()
    modules = {name.partition(".")[0] for name in library_imports()} - sys.stdlib_module_names
    providers = {"faster_whisper": ["faster-whisper"], **providers}  # The tests do without the audio extra.
    assert {module for module in modules if declared.isdisjoint(map(canonicalize_name, providers[module]))} == set()


@pytest.mark.slow
def test_nothing_private_to_a_library_is_imported():
    assert {name for name in library_imports() if re.search(r"(^|\.)_(?!_)", name)} == set()
