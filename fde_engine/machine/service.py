"""A command that runs in the background, such as a server that other commands talk to."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

from fde_engine.machine.kept_output import KeptOutput
from fde_engine.machine.run_shell import Finished
from fde_engine.secret_patterns import redact

Run = Callable[[str, Path, Mapping[str, str], float, Callable[[bytes], None]], Finished]


class _Stopped(Exception):
    """Raised from `tick`, where it ends a command and all that it started, as an interrupt does."""


class Service:
    def __init__(self, running: Future[Finished], output: KeptOutput, environment: Mapping[str, str]) -> None:
        self._running = running
        self._output = output
        self._environment = environment

    @property
    def is_running(self) -> bool:
        return not self._running.done()

    def wait(self, seconds: float) -> None:
        """Return when it ends, or when the time is up."""
        wait([self._running], seconds)

    def output(self) -> str:
        """Both ends of what it has printed so far. It can still be read after the service has ended."""
        return redact(self._output.text(), self._environment)


@contextmanager
def serve(run: Run, command: str, folder: Path, environment: Mapping[str, str]) -> Iterator[Service]:
    """A thread reads the output as it comes, so the service never waits on a full pipe."""
    output = KeptOutput()
    started, stopping = threading.Event(), threading.Event()

    def tick(chunk: bytes) -> None:
        output.add(chunk)
        started.set()
        if stopping.is_set():
            raise _Stopped

    with ThreadPoolExecutor(1) as pool:
        try:
            running = pool.submit(run, command, folder, environment, math.inf, tick)
            running.add_done_callback(lambda _: started.set())
            started.wait()
            if running.done():
                running.result()  # Raises what kept it from starting.
            yield Service(running, output, environment)
        finally:
            stopping.set()
