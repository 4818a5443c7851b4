"""The commands that a coding agent may run, and the folders that it may reach."""

import os
import re
from pathlib import Path

from fde_engine.workers.protocol import Assignment

# The file tools can neither move nor delete, and git does both without leaving the worktree.
HARMLESS = ("git status", "git diff", "git log", "git show", "git mv", "git rm", "ls", "pwd")

_PLAIN = re.compile(r"[\w./-]+( [\w./:=@%+,-]+)*")


def outside_folders(assignment: Assignment) -> list[Path]:
    """The folders that its file tools need besides the one where it starts."""
    if assignment.output:
        return [assignment.root]
    folders = [assignment.documents, assignment.question.parent]
    return [*folders, assignment.top] if assignment.top else folders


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
    return granted | {words: f"`{words}`" for words in (*allowed, *HARMLESS)}
