"""Following a runbook from the .zip, in a clean folder, as the client will."""

import re
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from fde_engine.attempts.commands import variables
from fde_engine.attempts.commands.sandbox_choice import confinement_for
from fde_engine.attempts.commands.services import free_ports
from fde_engine.attempts.commands.store_key import without_store_key
from fde_engine.attempts.task_folder import TaskFolder
from fde_engine.delivery.archive import unpack
from fde_engine.delivery.step_script import SHELLS, script
from fde_engine.documents.runbook import Runbook, Step
from fde_engine.engagement.facts import StepFollowed, StepOutcome
from fde_engine.git.command import git_environment
from fde_engine.git.scratch import scratch
from fde_engine.limits import READY_SECONDS
from fde_engine.machine.open_shell import Service, Shell, open_shell
from fde_engine.machine.run_shell import Finished
from fde_engine.machine.sandbox.environment import passing
from fde_engine.progress import CommandRunning
from fde_engine.rules.warnings import last_words
from fde_engine.session.session import Session

# The shell's own complaint. A pipe or a `$(...)` can swallow the exit code that goes with it.
_NOT_FOUND = re.compile(r"^(/bin/sh|bash): (line )?\d+: .*not found$", re.M)


def follow(session: Session, runbook: Runbook, archive: Path) -> tuple[tuple[StepFollowed, ...], str]:
    """What came of each step, and all that was printed. The first failure ends it."""
    with scratch(session.memory.key) as root:
        top = unpack(archive, root / "unpacked")
        folder = TaskFolder(root, root, top, None, _environment(session, root), workdir=top, is_code_read_only=False)
        with open_shell(confinement_for(session, folder, None), network=True) as shell, ExitStack() as servers:
            reader = _Reader(session, shell, folder, servers)
            reader.follow(runbook.runnable)
    steps = []
    for step in runbook.steps:
        outcome, note = reader.outcomes.get(step, ("not run", step.why_manual or "Another step stopped the test."))
        steps.append(
            StepFollowed(section=step.section, line=step.line, command=step.command, outcome=outcome, note=note)
        )
    return tuple(steps), "\n".join(reader.printed)


def _environment(session: Session, root: Path) -> dict[str, str]:
    """The client has none of the engine's variables. FDE_TASK only keeps a step from acting as a person."""
    (root / "task.json").write_text("{}")
    own = variables.without_model_key(without_store_key(session, git_environment()))
    added = {"FDE_TASK": str(root / "task.json"), "GIT_CEILING_DIRECTORIES": str(root), **free_ports(["FDE_PORT"])}
    return passing(own | added, variables.variable_names(session.engagement))


class _Reader:
    """Takes the steps in order. Servers stay up until Undo, or else until the end."""

    def __init__(self, session: Session, shell: Shell, folder: TaskFolder, servers: ExitStack) -> None:
        self.outcomes: dict[Step, tuple[StepOutcome, str]] = {}  # With why, unless it passed.
        self.printed: list[str] = []
        self._session = session
        self._shell = shell
        self._folder = folder
        self._servers = servers
        self._serving: list[tuple[Step, Step]] = []  # Each server that is up, with the step that asks it.
        self._timeout = session.context.settings.command_timeout
        self._patience = min(READY_SECONDS, self._timeout)

    def follow(self, steps: list[Step]) -> None:
        for step in steps:
            if not shutil.which(SHELLS[step.shell]):
                self.outcomes[step] = "not run", f"This machine has no {step.shell}."
                return
        for before, step, after in zip([None, *steps], steps, [*steps[1:], None], strict=False):
            if step.section == "Undo" and before and before.section != "Undo":
                self._stop_servers()
            if any(outcome != "passed" for outcome, _ in self.outcomes.values()):
                return
            with self._session.context.progress.working(CommandRunning(step.section, step.command)) as show:
                if step.role == "serve" and after:
                    self._serve(step, after, show)
                elif step not in self.outcomes:
                    self._judge(step, self._ask(step, None) if step.role == "ready" else self._run(step, show))
        self._stop_servers()

    def _serve(self, step: Step, ready: Step, show: Callable[[bytes], None]) -> None:
        if _has_passed(self._run(ready, show, self._patience)):
            note = "It passes before the server is started, so it shows nothing. Another server may hold the port."
            self.outcomes |= {step: ("not run", "It could not be told from another server."), ready: ("failed", note)}
            return
        folder = self._folder
        server = self._servers.enter_context(self._shell.serve(self._script(step), folder.code, folder.environment))
        answer = self._ask(ready, server)
        self._print(step, server.output())
        if not server.is_running:
            words = last_words(self._without_private_values(server.output()))
            self.outcomes[step] = "failed", f"It ended, where a server must stay in the foreground: {words}"
            return
        self._serving.append((step, ready))
        self.outcomes[step] = "passed", ""
        self._judge(ready, answer)
        if not _has_passed(answer):
            self.outcomes[step] = "failed", f"It did not answer within {self._patience:g} s."

    def _ask(self, ready: Step, server: Service | None) -> Finished:
        """Repeat a step until it passes, the server ends or the time is up."""
        deadline = time.monotonic() + self._patience
        while True:
            done = self._run(ready, lambda _: None, max(deadline - time.monotonic(), 1))
            is_hopeless = _NOT_FOUND.search(done.output) or (server and not server.is_running)
            if _has_passed(done) or is_hopeless or time.monotonic() > deadline:
                return done
            time.sleep(0.1)

    def _stop_servers(self) -> None:
        self._servers.close()
        for step, ready in self._serving:
            if _has_passed(self._run(ready, lambda _: None, self._patience)):
                self.outcomes[step] = "failed", f"Line {ready.line} still passes after this server was stopped."
        self._serving = []

    def _run(self, step: Step, show: Callable[[bytes], None], timeout: float = 0) -> Finished:
        folder = self._folder
        return self._shell.run(self._script(step), folder.code, folder.environment, timeout or self._timeout, show)

    def _script(self, step: Step) -> str:
        return script(step, self._folder.root / "terminal")

    def _judge(self, step: Step, done: Finished) -> None:
        self._print(step, done.output)
        words = last_words(self._without_private_values(done.output))
        if done.timed_out:
            note = f"It did not end within {done.seconds:.0f} s. A server needs a block that opens with ```sh serve."
        elif done.exit_code:
            note = f"It exited with {done.exit_code}: {words}".removesuffix(": ")
        elif missing := _NOT_FOUND.search(done.output):
            note = self._without_private_values(missing[0])
        else:
            note = ""
        self.outcomes[step] = "failed" if note else "passed", note

    def _print(self, step: Step, output: str) -> None:
        self.printed.append(
            f"[{step.section}, line {step.line}]\n$ {step.command}\n{self._without_private_values(output)}"
        )

    def _without_private_values(self, text: str) -> str:
        return variables.without_private_values(self._session.engagement, text)


def _has_passed(done: Finished) -> bool:
    return not (done.exit_code or done.timed_out or _NOT_FOUND.search(done.output))
