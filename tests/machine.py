"""A user's machine: a home, a working folder and the fde-engine command."""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from tests import forked, shelf

COMMAND = str(Path(sys.executable).with_name("fde-engine"))
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.warm"])
SYSTEM_TOOLS = ("sh", "cat", "cp", "mv", "rm", "ls", "sed", "grep", "sleep", "touch", "mkdir", "head", "yes", "env")


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def all(self):
        return self.out + self.err


class Machine:
    def __init__(self, root, store, name="ada"):
        self.root = root / name
        self.home, self.folder = self.root / "home", self.root / "work"
        self.home.mkdir(parents=True)
        self.folder.mkdir()
        tools = self.root / "bin"
        tools.mkdir()
        (tools / "git").symlink_to(shutil.which("git"))
        self.store = store
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{Path(COMMAND).parent}:{tools}:{system_tools(root)}",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "FDE_STORE": str(store),
            "FDE_AGENT": name,
        }
        self.first_env = dict(self.env)

    def __call__(self, *arguments, code=0, cwd=None, **env):
        """Run the command. `code=None` accepts any exit code; a variable set to None is unset."""
        environment = {name: str(value) for name, value in (self.env | env).items() if value is not None}
        words = [str(argument) for argument in arguments]
        if "install" not in words:  # Its tests compare the whole home before and after.
            shelf.share_compiled_templates(self)
        with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
            process = FORKS.Process(
                target=forked.run, args=(words, environment, cwd or self.folder, out.name, err.name)
            )
            process.start()
            process.join(120)
            process.kill()
            done = Done(process.exitcode, out.read().decode(), err.read().decode())
        assert 'Traceback (most recent call last):\n  File "' + sys.base_prefix not in done.err, done.err
        assert code is None or done.code == code, f"exit {done.code} from {words}:\n{done.all}"
        return done

    def sign_in(self, standin):
        """Use a Fulcra account on the stand-in as the store."""
        self.env |= standin.sign_in(self.home) | {"FDE_STORE": "fulcra"}
        return self

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).out)

    def error(self, *arguments, code=1, **options):
        return self.json(*arguments, code=code, **options)["error"]

    def spawn(self, *arguments, **env):
        """Start the installed program, and do not wait for it."""
        return subprocess.Popen(
            [COMMAND, *map(str, arguments)],
            cwd=self.folder,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def git(self, *arguments, cwd=None):
        identity = ["-c", "user.name=Example", "-c", "user.email=example@example.com"]
        command = ["git", *identity, *arguments]
        return subprocess.check_output(command, cwd=cwd or self.folder, env=self.env, text=True).strip()

    def write(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.folder / path).read_text()

    def commit(self, **files):
        """Commit files in the working folder, making it a repo if need be."""
        if not (self.folder / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=trunk")
        for name, content in files.items():
            self.write(name, content)
        self.git("add", "--", *files)
        self.git("commit", "--quiet", "--allow-empty", "-m", "By hand")
        return self.git("rev-parse", "HEAD")


@contextmanager
def standing_in_for(machine):
    """Lend this process to a command of the machine's. It yields a function that gives its stdout and stderr."""
    with (
        patch.dict(os.environ, machine.env, clear=True),
        chdir(machine.folder),
        _captured(1) as out,
        _captured(2) as err,
        redirect_stdout(sys.stdout),  # The command replaces both streams, and these put them back.
        redirect_stderr(sys.stderr),
    ):
        yield lambda: (out.read_text(), err.read_text())


@contextmanager
def _captured(descriptor):
    original = os.dup(descriptor)
    with tempfile.NamedTemporaryFile() as file:
        os.dup2(file.fileno(), descriptor)
        try:
            yield Path(file.name)
        finally:
            os.dup2(original, descriptor)
            os.close(original)


def system_tools(root):
    """A PATH with the shell's everyday tools and no coding client."""
    folder = root / "system-bin"
    if not folder.exists():
        folder.mkdir()
        for name in SYSTEM_TOOLS:
            (folder / name).symlink_to(shutil.which(name))
    return folder
