"""The package managers that a plan uses, and the commands by which a worker changes its dependencies with them."""

import re
from collections.abc import Iterable

_VERBS = {
    "npm": ("install", "uninstall"),
    "pnpm": ("install", "add", "remove"),
    "yarn": ("install", "add", "remove"),
    "bun": ("install", "add", "remove"),
    "pip": ("install",),
    "uv": ("sync", "lock", "add", "remove"),
    "poetry": ("install", "lock", "add", "remove"),
    "pipenv": ("install", "lock", "uninstall"),
    "go": ("get", "mod init", "mod tidy", "mod download"),
    "cargo": ("add", "remove", "fetch", "generate-lockfile"),
    "bundle": ("install", "lock", "add", "remove"),
    "composer": ("install", "require", "remove"),
    "dotnet": ("restore", "add"),
    # These fetch what they need as they build.
    "mvn": (),
    "mvnw": (),
    "gradle": (),
    "gradlew": (),
}
# A program at the start of a command or after an operator, with any variables before it.
_PROGRAM = re.compile(
    r"(?:^|[;&|(])[ \t]*(?:\w+=\S{0,500}+[ \t]+){0,50}"
    r"(?P<words>(?:[\w./-]*/)?(?:python[\d.]* -m |uv (?=pip ))?(?P<name>[a-z]+)[\d.]*)(?=\s|$)",
    re.M,
)


def package_managers(commands: Iterable[str]) -> dict[str, str]:
    """Each one's name, by the words that start it. Those are kept as written, so `.venv/bin/pip` is not `pip`."""
    programs = (found for command in commands for found in _PROGRAM.finditer(command))
    return {program["words"]: program["name"] for program in programs if program["name"] in _VERBS}


def install_commands(commands: Iterable[str]) -> list[str]:
    return [f"{words} {verb}" for words, name in package_managers(commands).items() for verb in _VERBS[name]]
