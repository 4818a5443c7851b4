"""The shell tool: which commands may run, and running them."""

import asyncio
import queue
import re
import shlex
import time
from concurrent.futures import Future

from fde_engine.machine.open_shell import open_shell
from fde_engine.settings import Settings
from fde_engine.workers.builtin.endpoint import Endpoint
from fde_engine.workers.package_managers import install_commands
from fde_engine.workers.protocol import Assignment

# One command has only plain words, and quotes in which nothing is expanded.
# A `#` counts as an operator, since quotes mean nothing in a comment.
_ONE_COMMAND = re.compile(r"""(?:[^;&|<>()$`\\'"#\r\n]|'[^']*'|"[^"$`\\]*")*""")


class Shell:
    """The model asks from the event loop's thread, and `serve` answers in the caller's, where Ctrl-C arrives."""

    def __init__(self, assignment: Assignment, settings: Settings, endpoint: Endpoint) -> None:
        installs = [] if assignment.output else install_commands(assignment.commands)
        self.prefixes = [entry.split() for entry in (*settings.allow.split(","), *installs) if entry.strip()]
        self.refused: list[str] = []
        self._assignment = assignment
        self._endpoint = endpoint
        self._timeout = settings.command_timeout
        self._deadline = time.monotonic() + assignment.timeout
        self._asked: queue.SimpleQueue[tuple[str, Future[str]] | None] = queue.SimpleQueue()

    async def shell(self, command: str) -> str:
        """Run a shell command in the working folder. Returns its exit code and output, stderr included."""
        answer: Future[str] = Future()
        self._asked.put((command.strip(), answer))
        return await asyncio.wrap_future(answer)

    def serve(self, conversation: Future[None]) -> None:
        """Run the commands that the model asks for, until the conversation ends."""
        conversation.add_done_callback(lambda _: self._asked.put(None))
        while not conversation.done():
            self._assignment.tick(b"")
            try:
                asked = self._asked.get(timeout=0.2)
            except queue.Empty:
                continue
            if asked is None:
                continue  # The conversation has just ended.
            command, answer = asked
            if answer.set_running_or_notify_cancel():
                answer.set_result(self._run(command))

    def _run(self, command: str) -> str:
        assignment = self._assignment
        if not (self._is_allowed(command) or self._is_confirmed(command)):
            self.refused.append(command)
            assignment.say(f"Refused to run {self._endpoint.hide_key(command)[:200]!r}.")
            return "Refused: this command is not allowed. Use the file tools, or a command that your instructions list."
        seconds = min(self._timeout, self._deadline - time.monotonic())
        environment = self._endpoint.without_key(assignment.environment)
        try:
            # It has the network, since the plan's set-up steps are among the commands that it may run.
            with open_shell(assignment.confinement, network=True) as shell:
                done = shell.run(command, assignment.folder, environment, seconds, assignment.tick)
        except (OSError, ValueError) as error:
            return f"The command cannot start: {error}"
        ending = f"Stopped after {seconds:.3g} s." if done.timed_out else f"Exit code {done.exit_code}."
        return f"{ending}\n{self._endpoint.hide_key(done.output)}"

    def _is_confirmed(self, command: str) -> bool:
        confirm = self._assignment.confirm
        return confirm is not None and confirm(f"Let the model run {command!r}?")

    def _is_allowed(self, command: str) -> bool:
        words = shlex.split(command) if _ONE_COMMAND.fullmatch(command) else []
        return command in self._assignment.commands or any(words[: len(prefix)] == prefix for prefix in self.prefixes)
