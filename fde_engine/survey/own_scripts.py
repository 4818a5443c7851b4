"""Suites from a repo's makefile and shell scripts, for each purpose that its manifests gave no command for."""

import re
from collections.abc import Iterator

from fde_engine.engagement.facts import ProposedSuite, Purpose
from fde_engine.runners.scripts import MAKEFILES
from fde_engine.survey.files import Folder
from fde_engine.survey.proposal import Proposal
from fde_engine.survey.written_commands import purpose_of, script_files, targets

_TARGETS: dict[Purpose, tuple[str, ...]] = {"test": ("test", "tests", "check"), "lint": ("lint",), "build": ("build",)}
_TITLES = {"test": "The repo's tests pass", "lint": "The repo's lint passes", "build": "The repo builds"}
# A script that may do one of these is shown to the author, and never proposed.
_REACHES_OUT = re.compile(r"\b(install|sudo|docker|podman|kubectl|ssh|deploy|publish|push|watch\w*|curl|wget)\b")


def propose(folder: Folder, so_far: Proposal) -> Proposal:
    has_venv = any(".venv" in step.command for step in so_far.set_up)
    start = 'PATH="$PWD/.venv/bin:$PATH" ' if has_venv else ""
    suites = []
    for purpose in _TARGETS:
        if all(suite.purpose != purpose for suite in so_far.suites):
            for command, sign in list(_harmless(folder, purpose))[:1]:
                suite = ProposedSuite(purpose=purpose, title=_TITLES[purpose], command=start + command, signs=(sign,))
                suites.append(suite)
    return Proposal((), tuple(suites))


def _harmless(folder: Folder, purpose: Purpose) -> Iterator[tuple[str, str]]:
    """Each command for the purpose, and the words by which it is known."""
    for path in folder.present(*MAKEFILES)[:1]:
        rules = targets(folder.text(path))
        for name in _TARGETS[purpose]:
            if name in rules and not _REACHES_OUT.search(_all_that_it_runs(rules, name)):
                yield f"make {name}", f"make {name}"
    for path in script_files(folder):
        if purpose_of(path.rpartition("/")[2]) == purpose and not _REACHES_OUT.search(text := folder.text(path)):
            first_line = text.partition("\n")[0]
            if "bash" in first_line:
                yield f"bash {path}", path
            elif path.endswith(".sh") or first_line.endswith(("/sh", " sh")):
                yield f"sh {path}", path


def _all_that_it_runs(rules: dict[str, tuple[list[str], str]], target: str) -> str:
    names = [target]
    for name in names:  # The list grows with the prerequisites, and with the targets that a recipe names.
        prerequisites, recipe = rules[name]
        called = re.findall(r"(?:make|MAKE\W) +([\w.-]+)", recipe)
        names += [other for other in prerequisites + called if other in rules and other not in names]
    return "\n".join(rules[name][1] for name in names)
