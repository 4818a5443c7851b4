"""`cmd:COMMAND`: any program that reads a prompt on stdin."""

import os
import re
import shlex
from pathlib import Path

from fde_engine.errors import FdeError
from fde_engine.machine.open_shell import open_shell
from fde_engine.machine.run_shell import Finished
from fde_engine.machine.sandbox.environment import passing
from fde_engine.secret_patterns import redact
from fde_engine.workers.command_files import with_own_files, with_real_home
from fde_engine.workers.protocol import CANNOT_START, Assignment, Report

OUT_OF_QUOTA = 75  # The exit code by which a worker says so.

# The script that a command starts with: one given to a usual interpreter, or a first word with a slash in it.
_INTERPRETER = r"(?:python[\d.]*|(?:ba|z)?sh|node|ruby|perl) +"
_SCRIPT = re.compile(rf"(?:{_INTERPRETER}|(?=\S*/))([\w.][\w./-]*)(?= |$)")

# A worker must reach its model, so these go into the sandbox. FDE_PASSED_VARIABLES names any others.
_PROVIDERS = "FDE ANTHROPIC OPENAI AZURE_OPENAI CODEX GEMINI GOOGLE OPENROUTER MISTRAL GROQ DEEPSEEK XAI TOGETHER"
MODEL_KEYS = [f"{name}_API_KEY" for name in _PROVIDERS.split()] + ["ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"]


class CommandWorker:
    def __init__(self, command: str) -> None:
        self.command = _anchored(command)
        self.name = redact(f"cmd:{command}", os.environ)

    def check(self) -> str:
        return "A command of your own. It is not tried before there is work."

    def work(self, assignment: Assignment) -> Report:
        done = self._run(assignment)
        if done.timed_out:
            return Report("failed", done.output, f"The worker timed out after {assignment.timeout:g} s.")
        if done.exit_code in CANNOT_START:
            hint = "A worker starts in a folder of its own, so name its files by their full paths."
            raise FdeError("worker-missing", f"Cannot start {self.name}: {done.output.strip()[-300:]}", hint)
        if done.exit_code == OUT_OF_QUOTA:
            return Report("quota", done.output)
        if done.exit_code:
            return Report("failed", done.output, f"The worker exited with {done.exit_code}.")
        return Report("submitted", done.output)

    def _run(self, assignment: Assignment) -> Finished:
        command, environment, confinement = self.command, assignment.environment, assignment.confinement
        if confinement:
            command = with_real_home(command)
            environment = passing(environment, MODEL_KEYS)
            confinement = with_own_files(confinement, command)

        def tick(chunk: bytes) -> None:
            assignment.transcribe(chunk)
            assignment.tick(chunk)

        with open_shell(confinement, network=True) as shell:
            return shell.run(command, assignment.folder, environment, assignment.timeout, tick, assignment.prompt)


def _anchored(command: str) -> str:
    """A worker starts in a folder of its own, so a script named from here gets its full path."""
    match = _SCRIPT.match(command)
    if not match or not Path(match[1]).is_file():
        return command
    return command[: match.start(1)] + shlex.quote(str(Path(match[1]).absolute())) + command[match.end() :]
