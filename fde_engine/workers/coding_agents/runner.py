"""What the coding agents share: starting one, and turning what it printed into a report."""

import os
import re
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from fde_engine.errors import FdeError
from fde_engine.machine.run_shell import Finished, run_shell
from fde_engine.secret_patterns import redact
from fde_engine.text import without_colour
from fde_engine.workers.coding_agents.agent_transcript import Event, Transcript
from fde_engine.workers.coding_agents.permissions import grant
from fde_engine.workers.coding_agents.vendor_trouble import vendor_trouble
from fde_engine.workers.protocol import CANNOT_START, Assignment, Report

PROBE_SECONDS = 20
_STACK_FRAME = re.compile(r"^[ \t]+at .*\n", re.M)

_UNKNOWN_FLAG = re.compile(
    r"^(error: )?(unknown (option|arguments?)|unexpected argument|unrecognized flag)\b.*", re.I | re.M
)
_SIGNED_OUT = re.compile(
    r"(HTTP|status:?) 401\b|not logged in|/login|(log|sign) ?in again|unauthenticated|invalid (\w+ )?credentials"
    r"|API key (is missing|not valid)|missing environment variable|ProviderAuthError|provider\.auth",
    re.I,
)


class Launch(NamedTuple):
    arguments: list[str]
    environment: Mapping[str, str] = {}


class CodingAgent(ABC):
    program: ClassVar[str]
    package: ClassVar[str]
    oldest: ClassVar[str]  # The first version that is known to take all that `launch` passes.
    sign_in: ClassVar[str]
    signed_out_exit: ClassVar[int | None] = None
    how_to_allow: ClassVar[str] = (
        "To let a code task run a command, add its first words to the `allow` setting or FDE_ALLOW."
    )

    def __init__(self, model: str, allow: str) -> None:
        self.model = model
        self.allow = allow
        self.name = f"{self.program}:{model}" if model else self.program

    @abstractmethod
    def launch(self, assignment: Assignment, commands: list[str]) -> Launch:
        """The command line, less the program and the model."""

    @abstractmethod
    def read(self, event: Event, transcript: Transcript) -> None:
        """Take in one line of the tool's output."""

    def refusals(self, stderr: str) -> list[str]:
        """The refused calls that the tool reports only on stderr."""
        return []

    def signed_in(self) -> bool | None:
        """Whether the tool is signed in, or None if it cannot tell without the network."""
        return None

    def briefing(self, assignment: Assignment, listed: str) -> str:
        """The end of the prompt, which says what the shell may be used for."""
        if not listed:
            return "You have no shell. Read and edit with your file tools."
        return f"You may run only commands that start with one of these, and any other is refused: {listed}."

    def check(self) -> str:
        self._require_recent()
        version, signed_in = self.version, self.signed_in()
        if signed_in is False:
            raise FdeError("worker-missing", f"{self.program} {version} is not signed in.", self.sign_in)
        return f"Version {version}, {'signed in' if signed_in else 'sign-in not checked'}."

    @cached_property
    def version(self) -> str:
        done = self.probe("--version")
        found = re.search(r"^\D{0,20}(\d+\.\d+\S*)", done.output, re.M)
        if done.exit_code or not found:
            raise self._cannot_start("It gave no answer to --version." if done.timed_out else done.output)
        return found[1]

    def probe(self, *arguments: str) -> Finished:
        # It runs outside the user's folder, whose project settings a tool would load.
        return run_shell(self._command(*arguments), Path("/"), os.environ, PROBE_SECONDS, lambda _: None)

    def work(self, assignment: Assignment) -> Report:
        self._require_recent()
        granted = grant(assignment, self.allow)
        arguments, variables = self.launch(assignment, list(granted))
        if self.model:
            arguments.append(f"--model={self.model}")
        transcript = Transcript(self.read, assignment.say, assignment.folder)
        transcript.name_model(self.model)

        def tick(chunk: bytes) -> None:
            known = len(transcript.parts)
            transcript.feed(chunk)
            assignment.transcribe("".join(transcript.parts[known:]).encode(errors="replace"))
            assignment.report_usage(transcript.usage)
            assignment.tick(b"")

        # Stderr goes to a file, because in the same pipe a warning could land in the middle of a line of JSON.
        log = assignment.root / f"{self.program}.log"
        command = f"{self._command(*arguments)} 2> {shlex.quote(str(log))}"
        prompt = f"{assignment.prompt.rstrip()}\n\n{self.briefing(assignment, ', '.join(granted.values()))}\n"
        environment = {**assignment.environment, **variables}
        done = run_shell(command, assignment.folder, environment, assignment.timeout, tick, prompt)
        transcript.feed(b"\n")
        stderr = log.read_text("utf-8", "replace") if log.is_file() else ""
        return self._report(assignment, done, transcript, without_colour(_STACK_FRAME.sub("", stderr)))

    def _report(self, assignment: Assignment, done: Finished, transcript: Transcript, stderr: str) -> Report:
        for call in self.refusals(stderr):
            transcript.refuse(call)
        refused = ""
        if transcript.refused:
            refused = f"{self.program} was refused: {'; '.join(transcript.refused[:5])}. {self.how_to_allow}"
            assignment.say(refused)
        if transcript.finished and not (transcript.error or done.exit_code):
            return Report("submitted", str(transcript), refused, transcript.usage)

        stderr = redact(stderr, assignment.environment).strip()
        if not transcript.calls and (refusal := _UNKNOWN_FLAG.search(stderr)):
            raise self._too_old(f"does not take the engine's flags: {refusal[0]}")
        stderr = stderr[-1000:]
        transcript.note(stderr)
        error = redact(transcript.error, assignment.environment)[:1000]
        if not (error or transcript.calls):  # After a call, stderr may quote the work.
            error = stderr
        if done.timed_out:
            cause = f"{self.program} timed out after {assignment.timeout:g} s."
        elif done.exit_code in CANNOT_START:
            raise self._cannot_start(error or stderr)
        elif assignment.confinement and not transcript.calls and "sandbox" in error.lower():
            advice = "Install what it asks for, use another worker, or turn the sandbox off."
            raise FdeError("worker-missing", f"{self.program} cannot start its own sandbox: {error}", advice)
        elif trouble := vendor_trouble(error):
            return Report(trouble, str(transcript), " ".join(error.split()), transcript.usage)
        elif done.exit_code == self.signed_out_exit or _SIGNED_OUT.search(error):
            raise FdeError("worker-missing", f"{self.program} is not signed in: {error or stderr}", self.sign_in)
        elif transcript.error:
            cause = f"{self.program} ended with an error: {error}"
        else:
            cause = f"{self.program} exited with {done.exit_code} and gave no result that could be read."
        return Report("failed", str(transcript), f"{cause} {refused}".strip(), transcript.usage)

    def _require_recent(self) -> None:
        if _numbers(self.version) < _numbers(self.oldest):
            raise self._too_old(f"is too old. The engine needs {self.oldest} or later.")

    def _too_old(self, fault: str) -> FdeError:
        advice = f"Update it with `npm install -g {self.package}@latest`."
        return FdeError("worker-missing", f"{self.program} {self.version} {fault}", advice)

    def _command(self, *arguments: str) -> str:
        if not (path := shutil.which(self.program)):
            raise FdeError("worker-missing", f"{self.program} is not installed, or not on PATH.", self._install)
        return shlex.join(["exec", str(Path(path).absolute()), *arguments])

    def _cannot_start(self, output: str) -> FdeError:
        return FdeError("worker-missing", f"Cannot start {self.program}: {output.strip()[-300:]}", self._install)

    @property
    def _install(self) -> str:
        return f"Install it with `npm install -g {self.package}`. {self.sign_in}"


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
