"""Which files are tests and which hold a runner's settings, by the runners' own conventions.

Paths are relative to the top of the repo, with slashes.
"""

import re
from pathlib import PurePosixPath

from fde_engine.runners.mixed_settings import restorer_for

_TEST_FOLDERS = {
    *("test", "tests", "spec", "e2e", "testdata"),
    *("__tests__", "__mocks__", "__snapshots__", "__fixtures__"),
}
_INSTALLED_FOLDERS = {"node_modules", "site-packages", ".venv"}
_TEST_NAME = re.compile(
    r"""
      (test_.*|.*_test|tests?|conftest)\.py
    | (.*[._-](test|spec)|test-.*|test)\.[cm]?[jt]sx?
    | .*\.snap
    | .*_test\.go
    | (tests?|.*_tests?)\.rs
    | .*_(spec|test)\.rb
    """,
    re.X,
)
_SETTINGS_NAME = re.compile(
    r"""
      conftest\.py | \.?pytest\.(ini|toml) | tox\.(ini|toml) | noxfile\.py | \.coveragerc
    | (site|user)customize\.py
    | (jest|vitest)(\.[\w-]+)*\.(config|setup|workspace|projects)(\.[\w-]+)*\.([cm]?[jt]sx?|json)
    | setupTests\.[jt]sx?
    | \.mocharc(\.\w+)? | mocha\.opts | node\.config\.json | \.npmrc
    | \.rspec | nextest\.toml
    """,
    re.X,
)
_CARGO_SETTINGS = re.compile(r"(.*/)?\.cargo/config(\.toml)?")
# `python -m pytest` looks in the working folder first.
_SHADOWS_RUNNER = re.compile(r"(src/)?(pytest|_pytest|pluggy|unittest|sitecustomize|usercustomize)(\.pyc?|/.*)")
# A module of unit tests as rustfmt lays it out, which ends at the first brace in the first column.
_RUST_TEST_MODULE = re.compile(rb"^#\[cfg\(test\)\]\s+(?:pub )?mod (\w+) \{\r?\n.*?(?:^\}|\Z)", re.S | re.M)


def is_test_file(path: str) -> bool:
    """Everything in a test folder counts, since helpers, fixtures and snapshots decide outcomes too."""
    file = PurePosixPath(path)
    folders = file.parts[:-1]
    if _INSTALLED_FOLDERS.intersection(folders):
        return False
    return bool(_TEST_FOLDERS.intersection(folders) or _TEST_NAME.fullmatch(file.name))


def is_runner_settings(path: str, workdir: str = "") -> bool:
    """Whether the file can change what a runner collects or reports."""
    file = PurePosixPath(path)
    if _INSTALLED_FOLDERS.intersection(file.parts):
        return False
    if restorer_for(file.name) or _SETTINGS_NAME.fullmatch(file.name):
        return True
    return bool(_CARGO_SETTINGS.fullmatch(path) or _SHADOWS_RUNNER.fullmatch(path.removeprefix(f"{workdir}/")))


def with_earlier_settings(path: str, earlier: bytes | None, now: bytes | None, workdir: str = "") -> bytes | None:
    """The file as it is now, but with its runner settings as they were. None stands for a file that does not exist.

    It is `now` itself if those settings have not changed. Otherwise comments and layout may be lost.
    """
    if earlier == now or not is_runner_settings(path, workdir):
        return now
    restore = restorer_for(PurePosixPath(path).name)
    if restore is None:
        return earlier
    try:
        restored = restore((earlier or b"").decode("utf-8-sig"), (now or b"").decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return earlier  # In a file that cannot be read, the settings cannot be told from the rest.
    if restored is None:
        return now
    return earlier if now is None else restored.encode()


def with_earlier_rust_tests(earlier: bytes, now: bytes) -> bytes:
    """A Rust source file as it is now, but with each `#[cfg(test)] mod` that it had as it was."""
    modules = {module[1]: module[0] for module in _RUST_TEST_MODULE.finditer(earlier)}
    restored = _RUST_TEST_MODULE.sub(lambda module: modules.pop(module[1], module[0]), now)
    return restored + b"".join(b"\n" + removed + b"\n" for removed in modules.values())
