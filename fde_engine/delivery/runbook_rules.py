"""Reading the engagement's runbook, and what keeps one from being a fair test."""

import re
from collections.abc import Iterator

from fde_engine import limits
from fde_engine.documents.catalog import RUNBOOK
from fde_engine.documents.grammar import Problem
from fde_engine.documents.runbook import Runbook, Step, parse_runbook, problem
from fde_engine.errors import FdeError
from fde_engine.git.merge_file import has_markers
from fde_engine.runners.commands import masks
from fde_engine.runners.shell_words import simple_commands
from fde_engine.session.session import Session
from fde_engine.text import decode

_ENGINE_VARIABLE = re.compile(r"\$(FDE_\w+|\{FDE_\w+\})")


def stored_runbook(session: Session) -> tuple[str, Runbook] | None:
    """The blob of the runbook and what it says, if there is one."""
    blob, data = session.state.blob(RUNBOOK.path), session.content(RUNBOOK.path)
    return (blob, read_runbook(data)) if blob and data and data.strip() else None


def read_runbook(data: bytes) -> Runbook:
    try:
        limits.check_document(RUNBOOK.path, data)
    except FdeError as error:
        return Runbook([], [problem(1, error.message, error.remedy.advice)], [])
    text = decode(data)
    if text is None or "\0" in text:
        return Runbook([], [problem(1, "It is not a text file.", "Save it as plain text, in UTF-8.")], [])
    runbook = parse_runbook(text)
    found = [*runbook.problems, *(one for step in runbook.runnable for one in _flaws(step))]
    if has_markers(text.encode()):
        found.append(problem(1, "It holds conflict markers.", "Keep what is right of each side, and remove them."))
    if not runbook.problems and "Start" in runbook.without_steps:
        fix = "Add a block that starts the product. For a library or a tool, add one that uses it once."
        found.append(problem(1, "Start has no commands, so nothing would show that the product works.", fix))
    return runbook._replace(problems=sorted(found))


def problem_lines(runbook: Runbook) -> list[str]:
    return [f"{one.path}:{one.line}: {one.message} {one.fix}" for one in runbook.problems]


def _flaws(step: Step) -> Iterator[Problem]:
    if any(command.before == "&" for command in simple_commands(step.command)):
        fix = "Give a server a block of its own that opens with ```sh serve, without the &."
        yield problem(step.line, "A command is sent to the background, where its failure would not be seen.", fix)
    elif hiding := masks(f"set -e\n{step.command}"):
        yield problem(step.line, f"The block has {' and '.join(hiding)}, which can hide a failure.", "Leave that out.")
    if variable := _ENGINE_VARIABLE.search(step.command):
        fix = "Give it a default, as in ${FDE_PORT:-8000}."
        yield problem(step.line, f"The client's machine has no {variable[0]}.", fix)
