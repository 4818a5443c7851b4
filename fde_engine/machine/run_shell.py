"""Running a shell command with a time limit, so that nothing it started outlives it."""

import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fde_engine.machine.kept_output import KeptOutput
from fde_engine.secret_patterns import redact
from fde_engine.text import well_formed

# The watchdog's stdin closes when the engine dies, even by SIGKILL, and it then ends the command's process group.
_WATCHDOG = 'read _; kill -s KILL -- "-$0" 2>/dev/null'
# The command waits for a line until the watchdog is in place, so an interrupt before that leaves nothing behind.
# That takes up stdin, so the command's own input comes in stderr's place.
_GATE = 'read _ && exec /bin/sh -c "$0" <&2 2>&1'


class Finished(NamedTuple):
    exit_code: int
    output: str
    seconds: float
    timed_out: bool


def run_shell(
    command: str,
    folder: Path,
    environment: Mapping[str, str],
    timeout: float,
    tick: Callable[[bytes], None],
    stdin: str = "",
) -> Finished:
    """`tick` gets the newest output, or nothing, several times a second."""
    started = time.monotonic()
    with tempfile.TemporaryFile() as prompt:
        prompt.write(well_formed(stdin).encode())
        prompt.seek(0)
        process = subprocess.Popen(
            ["/bin/sh", "-c", _GATE, command],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=prompt,
            start_new_session=True,
        )
    watchdog = ["/bin/sh", "-c", _WATCHDOG, str(process.pid)]
    with process, subprocess.Popen(watchdog, stdin=subprocess.PIPE, start_new_session=True) as watching:
        try:
            assert process.stdin
            os.write(process.stdin.fileno(), b"\n")
            output = _collect(process, started + timeout, tick)
            timed_out = process.poll() is None
        finally:
            groups = {process.pid}
            if process.poll() is None:
                groups |= _groups_below(process.pid)
            for group in groups:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal.SIGKILL)
            watching.kill()
    return Finished(process.returncode, redact(output, environment), round(time.monotonic() - started, 2), timed_out)


def _groups_below(root: int) -> set[int]:
    """The process groups of a process's descendants. Coding agents start each command in a group of its own."""
    try:
        table = subprocess.check_output(["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], timeout=5)
    except (OSError, subprocess.SubprocessError):
        return set()
    rows = [tuple(map(int, line.split())) for line in table.splitlines()]
    groups = {root: root}
    while found := {pid: group for pid, parent, group in rows if parent in groups and pid not in groups}:
        groups |= found
    return set(groups.values())


def _collect(process: subprocess.Popen[bytes], deadline: float, tick: Callable[[bytes], None]) -> str:
    """Read until the command exits. A child left in the background may hold the pipe open for ever."""
    assert process.stdout
    kept = KeptOutput()
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while time.monotonic() < deadline:
            exited = process.poll() is not None
            has_output = selector.select(timeout=0 if exited else 0.1)
            chunk = os.read(process.stdout.fileno(), 1 << 20) if has_output else b""
            kept.add(chunk)
            tick(chunk)
            if exited:
                break
            if not chunk:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.02)
    return kept.text()
