import os

import pytest

from fde_engine.workers.coding_agents import coding_agent
from tests.workers.coding_agents.scripted import assignment, settings


@pytest.fixture
def work(fde, monkeypatch):
    """The adapter alone, on the machine's PATH."""
    monkeypatch.setattr(os, "environ", fde.env)

    def work(program, kind="document", model="", allow="", **changes):
        return coding_agent(program, model, settings(allow)).work(assignment(fde.root, kind, **changes))

    return work
