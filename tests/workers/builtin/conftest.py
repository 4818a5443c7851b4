import os

import pytest

from fde_engine.settings import Settings
from fde_engine.workers.builtin import BuiltinWorker
from fde_engine.workers.protocol import Assignment
from tests.workers.builtin.server import Server

NO_KEYCHAIN = {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}


@pytest.fixture
def server(fde, monkeypatch):
    for name in ("FDE_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    for name, value in (NO_KEYCHAIN | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    with Server() as server:
        fde.env |= NO_KEYCHAIN | {"FDE_ENDPOINT": server.url}
        yield server


class Bench:
    """The worker without the command around it, which would import its libraries again for every case."""

    def __init__(self, root, server):
        self.root, self.folder, self.server = root, root / "code", server
        self.folder.mkdir(parents=True)
        self.said, self.ticks = [], []

    def worker(self, **settings):
        return BuiltinWorker("scripted", Settings.model_validate({"endpoint": self.server.url} | settings))

    def work(self, *, commands=(), timeout=30, budget=None, confirm=None, confinement=None, **settings):
        assignment = Assignment(
            prompt="Do the task.",
            root=self.root,
            folder=self.folder,
            documents=self.root / "documents",
            output=None,
            question=self.root / "ask/question.md",
            commands=commands,
            environment=dict(os.environ),
            timeout=timeout,
            budget=budget,
            tick=self.ticks.append,
            say=self.said.append,
            confirm=confirm,
            confinement=confinement,
        )
        return self.worker(**settings).work(assignment)


@pytest.fixture
def bench(tmp_path, server):
    return Bench(tmp_path / "task", server)
