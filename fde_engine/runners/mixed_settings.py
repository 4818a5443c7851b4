"""Putting earlier runner settings back into files that hold other things too, such as dependencies.

Each restorer takes the earlier text and the present one, either of which is empty if there was no file. It returns
None if the runner settings are the same, and raises ValueError if it cannot read a text.
"""

import configparser
import copy
import io
import json
import re
import tomllib
from collections.abc import Callable, Iterable
from typing import Any

from fde_engine.runners.commands import expects_tests
from fde_engine.runners.toml_text import toml_text

Table = dict[str, Any]
Restorer = Callable[[str, str], str | None]

_PYPROJECT_KEYS = (
    *("tool.pytest", "tool.tox", "tool.coverage", "tool.hatch.envs.hatch-test"),
    *("project.entry-points.pytest11", "tool.poetry.plugins.pytest11"),
)
_CARGO_KEYS = (
    *("test", "package.autotests", "lib.test", "lib.doctest", "lib.harness", "workspace.default-members"),
    *("profile.test", "profile.dev.debug-assertions", "profile.dev.overflow-checks"),
)
_PACKAGE_KEYS = ("jest", "mocha", "vitest", "ava", "c8", "nyc")
_NPM_PLACEHOLDER = 'echo "Error: no test specified" && exit 1'  # The test script that `npm init` writes.
_SETUP_SECTION = re.compile(r"tool:pytest|pytest|nosetests|test|aliases|tox:.*|testenv.*|coverage:.*")


def restorer_for(name: str) -> Restorer | None:
    if re.fullmatch(r"vite\.config\.[cm]?[jt]s", name):
        return _vite_config
    restorers = {"pyproject.toml": _pyproject, "Cargo.toml": _cargo, "package.json": _package, "setup.cfg": _setup}
    return restorers.get(name)


def _pyproject(earlier_text: str, text: str) -> str | None:
    now = tomllib.loads(text)
    restored = _with_earlier(_PYPROJECT_KEYS, tomllib.loads(earlier_text), now)
    return None if restored == now else toml_text(restored)


def _cargo(earlier_text: str, text: str) -> str | None:
    earlier, now = tomllib.loads(earlier_text), tomllib.loads(text)
    restored = _with_earlier(_CARGO_KEYS, earlier, now)
    earlier_programs = {str(program.get("name")): program for program in _tables(earlier.get("bin"))}
    for program in _tables(restored.get("bin")):
        for key in ("test", "harness"):
            _restore([key], earlier_programs.get(str(program.get("name")), {}), program)
    return None if restored == now else toml_text(restored)


def _package(earlier_text: str, text: str) -> str | None:
    earlier, now = json.loads(earlier_text or "{}"), json.loads(text or "{}")
    if not (isinstance(earlier, dict) and isinstance(now, dict)):
        raise ValueError("package.json holds no object")
    restored = _with_earlier(_PACKAGE_KEYS, earlier, now)
    scripts = {name: body for name, body in _table(earlier.get("scripts")).items() if body != _NPM_PLACEHOLDER}
    for name in sorted(_test_scripts(scripts)):
        for script in (f"pre{name}", name, f"post{name}"):
            _restore(["scripts", script], earlier, restored)
    return None if restored == now else json.dumps(restored, indent=2) + "\n"


def _test_scripts(scripts: Table) -> set[str]:
    """The scripts that run tests, and those that start one of them. A script that is new is no earlier setting."""
    found = {name for name, body in scripts.items() if re.match(r"test\b", name) or expects_tests(str(body))}
    while callers := {
        name for name in scripts.keys() - found if found & set(re.findall(r"[\w:-]+", str(scripts[name])))
    }:
        found |= callers
    return found


def _setup(earlier_text: str, text: str) -> str | None:
    now = _sections(text)
    restored = {name: section for name, section in now.items() if not _SETUP_SECTION.fullmatch(name)}
    restored |= {name: section for name, section in _sections(earlier_text).items() if _SETUP_SECTION.fullmatch(name)}
    if restored == now:
        return None
    parser, written = _ini_parser(), io.StringIO()
    parser.read_dict(restored)
    parser.write(written)
    return written.getvalue()


def _sections(text: str) -> Table:
    parser = _ini_parser()
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error) from error
    return {name: dict(parser[name]) for name in parser.sections()}


def _ini_parser() -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser()
    parser.optionxform = str  # type: ignore[assignment, method-assign]  # The documented way to keep the case of keys.
    return parser


def _vite_config(earlier_text: str, text: str) -> str | None:
    """vitest reads the `test` block. The file is a program, so settings that it computes elsewhere are not seen."""
    earlier_block, block = _test_block(earlier_text), _test_block(text)
    if earlier_block == block:
        return None
    if not block:
        return earlier_text
    return text.replace(block, earlier_block or "test: {}", 1)


def _test_block(text: str) -> str:
    start = re.search(r"\btest\s*:\s*\{", text)
    if start is None:
        return ""
    depth = 0
    for index in range(start.end() - 1, len(text)):
        depth += {"{": 1, "}": -1}.get(text[index], 0)
        if depth == 0:
            return text[start.start() : index + 1]
    raise ValueError("the test block does not end")


def _with_earlier(dotted_keys: Iterable[str], earlier: Table, now: Table) -> Table:
    restored = copy.deepcopy(now)
    for key in dotted_keys:
        _restore(key.split("."), earlier, restored)
    return restored


def _restore(path: list[str], earlier: Table, now: Table) -> None:
    """Give `now` what `earlier` has at the path, be that a value or nothing."""
    key, *rest = path
    if rest:
        inner = _table(now.get(key))
        _restore(rest, _table(earlier.get(key)), inner)
        if inner:
            now[key] = inner
    elif key in earlier:
        now[key] = earlier[key]
    else:
        now.pop(key, None)


def _table(value: object) -> Table:
    return value if isinstance(value, dict) else {}


def _tables(value: object) -> list[Table]:
    return [_table(entry) for entry in value] if isinstance(value, list) else []
