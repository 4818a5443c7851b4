"""Running commands under bubblewrap.

Each command gets a sandbox of its own, so that all its processes end with it. What the commands of one shell share
belongs to a keeper process: their /tmp, and their network namespace, which they join through nsenter.
"""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fde_engine.errors import FdeError
from fde_engine.machine.confinement import Confinement
from fde_engine.machine.run_shell import Finished, run_shell
from fde_engine.machine.sandbox.environment import certificates, confined_environment
from fde_engine.machine.sandbox.mounts import TMP, Mounts
from fde_engine.machine.service import Service, serve

HOME_NAME = ".home"

# Its stdin closes when the shell is closed or the engine dies, even by SIGKILL, and it then clears up.
_KEEPER = 'echo $$; read _; chmod -R u+rwx "$0"; rm -rf "$0"'
# There is no --new-session: run_shell has already left the terminal, and ends the sandbox by its process group.
_ISOLATION = ("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL")


class Refused(FdeError):
    def __init__(self, complaint: str) -> None:
        super().__init__("no-sandbox", complaint, "Check that bubblewrap can still create namespaces here.")


class SandboxShell:
    def __init__(self, confinement: Confinement, network: bool, private: Path, launcher: list[str]) -> None:
        self._network = network
        self._launcher = launcher
        self._mounts = Mounts(confinement, private)
        self._services = 0
        self._home = TMP
        if confinement.writable:
            self._home = confinement.writable[0].absolute() / HOME_NAME
            with suppress(FileExistsError):
                self._home.mkdir()

    def run(
        self,
        command: str,
        folder: Path,
        environment: Mapping[str, str],
        timeout: float,
        tick: Callable[[bytes], None],
        stdin: str = "",
    ) -> Finished:
        if not self._services:  # A service could put a link in a folder's place between the look and the mount.
            self._mounts.find_worktrees()
        tools = self._mounts.toolchains(environment)
        mounts = self._mounts.arguments([*tools.paths, *certificates(environment)])
        variables = confined_environment({**tools.variables, **environment}, self._home, self._network)
        words = [*self._launcher, *_ISOLATION, *mounts, "--chdir", str(folder.absolute()), "/bin/sh", "-c", command]
        # What runs before the sandbox stands does not start in a folder that confined commands can write to.
        return run_shell(f"exec {shlex.join(words)}", Path("/"), variables, timeout, tick, stdin)

    @contextmanager
    def serve(self, command: str, folder: Path, environment: Mapping[str, str]) -> Iterator[Service]:
        with serve(self.run, command, folder, environment) as service:
            self._services += 1
            try:
                yield service
            finally:
                self._services -= 1


@contextmanager
def open_sandbox(confinement: Confinement, network: bool) -> Iterator[SandboxShell]:
    bwrap = system_program("bwrap")
    private = Path(tempfile.mkdtemp(prefix="fde-sandbox-"))
    words = ["/bin/sh", "-c", _KEEPER, str(private)]
    if not network:
        words = [bwrap, "--unshare-user", "--unshare-net", "--dev-bind", "/", "/", *words]
    try:
        with _keeper(words) as pid:
            launcher = [bwrap]
            if not network:
                joining = ["--target", pid, "--user", "--net", "--preserve-credentials"]
                launcher = [system_program("nsenter"), *joining, bwrap]
            yield SandboxShell(confinement, network, private, launcher)
    finally:
        shutil.rmtree(private, ignore_errors=True)


@contextmanager
def _keeper(words: list[str]) -> Iterator[str]:
    with subprocess.Popen(
        words,
        cwd="/",
        env={"PATH": _system_path()},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        assert process.stdout
        line = process.stdout.readline().strip()
        if not line.isdigit():
            raise Refused(line or "bwrap ended without a word")
        yield line


def system_program(name: str) -> str:
    """Its full path, or nothing if it is not installed."""
    return shutil.which(name, path=_system_path()) or ""


def _system_path() -> str:
    folders = [*os.get_exec_path(), *os.defpath.split(os.pathsep)]
    return os.pathsep.join(filter(os.path.isabs, folders))
