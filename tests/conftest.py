import compileall
import os
import signal
from pathlib import Path

import pytest

import fde_engine
from tests import shelf
from tests.machine import Machine
from tests.standin import StandIn
from tests.store.git_server import git_host  # noqa: F401 - a fixture
from tests.store.s3_server import s3, s3_endpoint  # noqa: F401 - fixtures


def pytest_configure(config):
    os.fsync = lambda descriptor: None  # No test cuts the power.
    # A suite that was started in the background ignores Ctrl-C, and so would every command that it starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Where Python may not write bytecode, every command would otherwise compile the package again.
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(fde_engine.__file__).parent, quiet=1)


@pytest.fixture(autouse=True, scope="session")
def place_the_shelf(tmp_path_factory, worker_id):
    """Each xdist worker has a temporary folder inside that of the session."""
    own = tmp_path_factory.getbasetemp()
    shelf.root = (own if worker_id == "master" else own.parent) / "shelf"
    shelf.root.mkdir(exist_ok=True)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for kind in ("DATA", "CACHE", "CONFIG"):
        monkeypatch.delenv(f"XDG_{kind}_HOME", raising=False)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def fde(tmp_path, store):
    return Machine(tmp_path, store)


@pytest.fixture
def other(tmp_path, store):
    """A second machine, which shares nothing with the first but the store."""
    return Machine(tmp_path, store, "bo")


@pytest.fixture
def account(fde, other):
    """A Fulcra account on the stand-in, which both machines then use as their store."""
    with StandIn() as standin:
        fde.sign_in(standin)
        other.sign_in(standin)
        yield standin
