"""The commands that a coding agent may run, and the folders that it may reach."""

import os
import re
from pathlib import Path

from fde_engine.machine.sandbox.environment import removable_go_cache
from fde_engine.machine.sandbox.shell import HOME_NAME
from fde_engine.workers.package_managers import install_commands
from fde_engine.workers.protocol import Assignment

# The file tools can neither move nor delete, and git does both without leaving the worktree.
HARMLESS = ("git status", "git diff", "git log", "git show", "git mv", "git rm", "ls", "pwd")

# Where each tool keeps its cache in a home. XDG_CACHE_HOME stays as it is, since browsers for tests are found by it.
_CACHES = {
    "npm_config_cache": ".npm",
    "pnpm_config_store_dir": ".local/share/pnpm/store",
    "YARN_CACHE_FOLDER": ".cache/yarn",
    "YARN_GLOBAL_FOLDER": ".yarn/berry",
    "BUN_INSTALL_CACHE_DIR": ".bun/install/cache",
    "PIP_CACHE_DIR": ".cache/pip",
    "UV_CACHE_DIR": ".cache/uv",
    "POETRY_CACHE_DIR": ".cache/pypoetry",
    "PIPENV_CACHE_DIR": ".cache/pipenv",
    "GOCACHE": ".cache/go-build",
    "GOPATH": "go",
    "GOMODCACHE": "go/pkg/mod",
    "CARGO_HOME": ".cargo",
    "COMPOSER_CACHE_DIR": ".cache/composer",
    "NUGET_PACKAGES": ".nuget/packages",
    "GRADLE_USER_HOME": ".gradle",
}
_PLAIN = re.compile(r"[\w./-]+( [\w./:=@%+,-]+)*")


def outside_folders(assignment: Assignment) -> list[Path]:
    """The folders that its file tools need besides the one where it starts."""
    if assignment.output:
        return [assignment.root]
    folders = [assignment.documents, assignment.question.parent]
    return [*folders, assignment.top] if assignment.top else folders


def own_caches(assignment: Assignment) -> tuple[Path, dict[str, str]]:
    """For a tool whose sandbox keeps it from the user's caches: a folder to write to, and the variables that name it.

    It is the home of the engine's own sandbox, so what a confined set-up step fetched is found again.
    """
    home = assignment.root / HOME_NAME
    home.mkdir(exist_ok=True)
    variables = {name: str(home / path) for name, path in _CACHES.items()}
    return home, variables | removable_go_cache(assignment.environment)


def grant(assignment: Assignment, allow: str) -> dict[str, str]:
    """The first words of each command that is allowed, and how the prompt names it. A document or review gets none.

    Each tool has its own idea of how quotes, pipes and variables match a rule. A plan's command that has any is put
    in a script outside the worktree, so that the rule allows exactly that command.
    """
    if assignment.output:
        return {}
    granted: dict[str, str] = {}
    for number, command in enumerate(assignment.commands, 1):
        parts = [part.strip() for part in command.split("&&")]
        if all(map(_PLAIN.fullmatch, parts)):
            granted |= {part: f"`{part}`" for part in parts}
        else:
            script = assignment.root / f"command-{number}.sh"
            script.write_text(f"{command}\n", "utf-8")
            words = f"sh {os.path.relpath(script, assignment.folder)}"
            granted[words] = f"`{words}` (use it to run `{command}`)"
    allowed = [words.strip() for words in allow.split(",") if words.strip()]
    return granted | {words: f"`{words}`" for words in (*allowed, *HARMLESS, *install_commands(assignment.commands))}
