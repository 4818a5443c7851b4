"""Where commands and services run: in the plain shell, or in the sandbox."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from fde_engine.machine.confinement import Confinement
from fde_engine.machine.run_shell import Finished, run_shell
from fde_engine.machine.sandbox.probe import require_sandbox
from fde_engine.machine.sandbox.shell import open_sandbox
from fde_engine.machine.service import Service, serve

__all__ = ["Confinement", "Service", "Shell", "open_shell"]


class Shell(Protocol):
    def run(
        self,
        command: str,
        folder: Path,
        environment: Mapping[str, str],
        timeout: float,
        tick: Callable[[bytes], None],
        stdin: str = "",
    ) -> Finished:
        """`tick` gets all of the output. Nothing that the command started outlives it, or the engine."""

    def serve(self, command: str, folder: Path, environment: Mapping[str, str]) -> AbstractContextManager[Service]:
        """Run a command in the background until the block ends. It must stay in the foreground of its own shell."""


class PlainShell:
    run = staticmethod(run_shell)

    def serve(self, command: str, folder: Path, environment: Mapping[str, str]) -> AbstractContextManager[Service]:
        return serve(run_shell, command, folder, environment)


@contextmanager
def open_shell(confinement: Confinement | None, network: bool) -> Iterator[Shell]:
    """Confined commands of one shell share their /tmp, and without `network` a loopback that is theirs alone."""
    if confinement is None:
        yield PlainShell()
        return
    require_sandbox()
    with open_sandbox(confinement, network) as shell:
        yield shell
