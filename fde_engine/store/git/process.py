"""Running git for the store: with the user's means of reaching a host, and none of their other habits."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, NamedTuple

from fde_engine.errors import FdeError

SILENT_SECONDS = 60.0

# Of git's variables only these pass, which say how to reach a host and log in.
_KEPT = ("GIT_SSH", "GIT_SSL", "GIT_HTTP", "GIT_PROXY", "GIT_ASKPASS", "GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_ALLOW_")
_VARIABLES = {
    "GCM_INTERACTIVE": "never",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",  # Failures are told apart by git's words.
    "SSH_ASKPASS_REQUIRE": "never",
}
_SETTINGS = (
    "core.filesRefLockTimeout=5000",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.ignoreCase=false",
    "core.logAllRefUpdates=false",  # A reflog would keep dropped history alive.
    "credential.interactive=false",
    "fetch.bundleURI=",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "push.negotiate=false",
    "push.pushOption=",
)


class Done(NamedTuple):
    failed: bool
    out: bytes
    err: str


def start(
    clone: Path,
    *arguments: str,
    stdin: IO[bytes] | int,
    stdout: IO[bytes] | int,
    stderr: IO[bytes] | int,
    variables: Mapping[str, str] = {},
) -> subprocess.Popen[bytes]:
    command = ["git", f"--git-dir={clone}"]
    for setting in _SETTINGS:
        command += ["-c", setting]
    inherited = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name.startswith(_KEPT)}
    try:
        return subprocess.Popen(
            [*command, *arguments],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env={**inherited, **_VARIABLES, **variables},
            # Without a terminal ssh cannot prompt. And if the engine is killed, git finishes and leaves no lock.
            start_new_session=True,
        )
    except FileNotFoundError:
        raise FdeError("no-git", "git is not installed.", "Install git and put it on PATH.") from None


def run(clone: Path, *arguments: str, stdin: bytes = b"") -> Done:
    """Run a command that needs only this machine."""
    pipe = subprocess.PIPE
    with start(clone, *arguments, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        out, err = process.communicate(stdin)
    return Done(bool(process.returncode), out, err.decode(errors="replace"))


def run_watched(clone: Path, *arguments: str, variables: Mapping[str, str]) -> Done:
    """Run a command that talks to the host, and end it once it reports no more progress."""
    # A pipe would be held open by an ssh that stays behind to share its connection.
    with tempfile.TemporaryFile() as log:
        process = start(
            clone, *arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, variables=variables
        )
        with process:
            try:
                out = _output_unless_silent(process, log)
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGTERM)
        if out is None:
            return Done(True, b"", f"Neither the host nor a credential helper answered for {SILENT_SECONDS:g} s.")
        log.seek(0)
        return Done(bool(process.returncode), out, log.read().decode(errors="replace"))


def _output_unless_silent(process: subprocess.Popen[bytes], log: IO[bytes]) -> bytes | None:
    logged = 0
    while True:
        try:
            return process.communicate(timeout=SILENT_SECONDS)[0]
        except subprocess.TimeoutExpired:
            earlier, logged = logged, os.fstat(log.fileno()).st_size
            if logged == earlier:
                return None
