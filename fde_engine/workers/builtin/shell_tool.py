"""The shell tool: which commands may run, and running them."""

import asyncio
import queue
import re
import shlex
import time
from concurrent.futures import Future

from fde_engine.machine.shell import run_shell
from fde_engine.settings import Settings
from fde_engine.workers.builtin.endpoint import Endpoint
from fde_engine.workers.protocol import Assignment

# Plain words and inert quotes. A `#` counts as an operator, since quotes mean nothing in a comment.
_ONE_COMMAND = re.compile(r"""(?:[^;&|<>()$`\\'"#\r\n]|'[^']*'|"[^"$`\\]*")*""")


class Shell:
    """The model asks from the event loop's thread, and `serve` answers in the caller's, where Ctrl-C arrives."""

    def __init__(self, assignment: Assignment, settings: Settings, endpoint: Endpoint) -> None:
        self.prefixes = [words for entry in settings.allow.split(",") if (words := entry.split())]
        self.refused: list[str] = []
        self._task = assignment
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
        conversation.add_done_callback(lambda _: self._asked.put(None))
        while not conversation.done():
            self._task.tick(b"")
            try:
                asked = self._asked.get(timeout=0.2)
            except queue.Empty:
                continue
            if asked and asked[1].set_running_or_notify_cancel():
                asked[1].set_result(self._run(asked[0]))

    def _run(self, command: str) -> str:
        task = self._task
        if not (self._is_allowed(command) or (task.confirm and task.confirm(f"Let the model run {command!r}?"))):
            self.refused.append(command)
            task.say(f"Refused to run {self._endpoint.hide_key(command)[:200]!r}.")
            return "Refused: this command is not allowed. Use the file tools, or a command that your instructions list."
        seconds = min(self._timeout, self._deadline - time.monotonic())
        try:
            done = run_shell(command, task.folder, self._endpoint.without_key(task.environment), seconds, task.tick)
        except (OSError, ValueError) as error:
            return f"The command cannot start: {error}"
        ending = f"Stopped after {seconds:.3g} s." if done.timed_out else f"Exit code {done.exit_code}."
        return f"{ending}\n{self._endpoint.hide_key(done.output)}"

    def _is_allowed(self, command: str) -> bool:
        words = shlex.split(command) if _ONE_COMMAND.fullmatch(command) else []
        return command in self._task.commands or any(words[: len(prefix)] == prefix for prefix in self.prefixes)
