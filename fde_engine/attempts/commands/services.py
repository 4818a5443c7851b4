"""Services: set-up steps with Serve, which stay up while the commands run."""

import re
import socket
import time
from contextlib import ExitStack

from fde_engine.attempts.commands import variables
from fde_engine.attempts.commands.command_run import CommandRun
from fde_engine.attempts.commands.run_commands import Commands
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.errors import FdeError
from fde_engine.limits import READY_SECONDS
from fde_engine.machine.open_shell import Service
from fde_engine.progress import CommandRunning

_LOCAL_ADDRESS = re.compile(r"localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]")
_SECONDS_TO_FAIL = 2  # How long a server is given to find that its port is taken.


def port_variables(engagement: Engagement) -> dict[str, str]:
    """A free port for each service, as FDE_PORT_S1 and so on. FDE_PORT is the last service's, or else any free one."""
    names = [f"FDE_PORT_{step.id}" for step in engagement.items("S") if step.serve] or ["FDE_PORT"]
    ports = free_ports(names)
    return ports | {"FDE_PORT": ports[names[-1]]}


def free_ports(names: list[str]) -> dict[str, str]:
    ports = {}
    with ExitStack() as held:  # Each is held until all are chosen, so that they differ.
        for name in names:
            listener = held.enter_context(socket.socket())
            listener.bind(("127.0.0.1", 0))
            ports[name] = str(listener.getsockname()[1])
    return ports


class Services:
    def __init__(self, commands: Commands, until_done: ExitStack) -> None:
        self._commands = commands
        self._until_done = until_done
        self._started: dict[str, Service] = {}

    def start(self, step: Item) -> CommandRun:
        """Start a service, and return the last run of its Ready command."""
        commands, context = self._commands, self._commands.session.context
        port = commands.folder.environment[f"FDE_PORT_{step.id}"]
        seconds = min(READY_SECONDS, context.settings.command_timeout)
        is_ready_without_it = "FDE_PORT" not in step.ready and commands.ask_if_ready(step, port, seconds).result.passed
        if is_ready_without_it and _LOCAL_ADDRESS.search(step.ready):
            # No change to the code could mend this, so it is no failure of the code's.
            message = f"Another server answers in place of {step.id}: its Ready command passes before it is started."
            hint = "Stop that server, or have Serve and Ready use $FDE_PORT. No attempt was spent."
            raise FdeError("port-taken", message, hint)

        service = self._started[step.id] = self._until_done.enter_context(commands.serve(step, port))
        deadline = time.monotonic() + seconds
        with context.progress.working(CommandRunning(step.id, step.serve)) as show:
            if is_ready_without_it:  # Ready may hide a fixed port in a script, and be hearing another server.
                service.wait(_SECONDS_TO_FAIL)
            while True:
                ready = commands.ask_if_ready(step, port, max(deadline - time.monotonic(), 1))
                if not service.is_running:
                    note = f"{step.id} ended before it was used. Serve must keep running, in the foreground."
                    return self.with_output(ready.changed(passed=False, exit_code=1).with_note(note))
                if ready.result.passed:
                    return ready
                if time.monotonic() > deadline:
                    return self.with_output(ready.with_note(f"{step.id} was not ready within {seconds:g} s."))
                show(b"")
                time.sleep(0.1)

    def judged(self, run: CommandRun) -> CommandRun:
        """A pass does not count once a service has ended, since whatever answered may not have been this code."""
        if not all(service.is_running for service in self._started.values()):
            run = run.changed(passed=False, exit_code=run.result.exit_code or 1, tests=None)
        return run if run.result.passed else self.with_output(run)

    def with_output(self, failed: CommandRun) -> CommandRun:
        """What a service printed often says why a command failed."""
        engagement = self._commands.session.engagement
        for id, service in self._started.items():
            output = variables.without_private_values(engagement, service.output()).strip()[-1000:]
            if not service.is_running:
                failed = failed.with_note(f"[The service {id} has ended. It printed:]\n{output}")
            elif output:
                failed = failed.with_note(f"[The service {id} printed:]\n{output}")
        return failed
