from pathlib import Path

import pytest

from fde_engine.machine.open_shell import Confinement
from tests.sandbox.support import skip_without_sandbox


@pytest.fixture
def home():
    Path.home().mkdir(exist_ok=True)
    return Path.home()


@pytest.fixture
def task(home):
    folder = home / ".cache/fde-engine/tasks/key/1-a"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def confinement(task, store):
    skip_without_sandbox()
    store.mkdir()
    return Confinement((task,), (), (store,))
