"""What the tests of the sandbox share. They are skipped, with the reason, where it cannot work."""

import os
import sys
import time
from pathlib import Path

import pytest

from fde_engine.errors import FdeError
from fde_engine.machine.sandbox.probe import require_sandbox

PYTHON = f"{Path(sys.executable).resolve()} -IS"


def skip_without_sandbox():
    try:
        require_sandbox()
    except FdeError as error:
        pytest.skip(error.message)


def environment(*path, **variables):
    folders = [*map(str, path), str(Path(sys.executable).parent), os.defpath]
    return {"HOME": os.environ["HOME"], "PATH": ":".join(folders), **{k: str(v) for k, v in variables.items()}}


def run(shell, command, folder, *path, **variables):
    return shell.run(command, folder, environment(*path, **variables), 60, lambda _: None)


def plant(path, text="planted\n", mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)
    return path


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
