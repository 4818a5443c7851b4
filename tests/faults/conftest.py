import pytest

from tests import acme
from tests.faults import documents
from tests.faults.oracle import PHASES
from tests.faults.world import World


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """A world saved at the start of each phase, in which every agent has the documents and the code."""
    world = World(tmp_path_factory.mktemp("world"))
    ada, *others = world.agents
    texts = {name: documents.text(name) for name in acme.TEXTS}
    with world.installed():
        for agent in world.agents:
            for name, text in texts.items():
                (agent.home / f"{name}.md").write_text(text)
        acme.reach(ada, "intake")
        documents.edit(ada, "notes")
        ada.commit(readme="Orders\n")
        ada("park", "acme", "--repo", ".")
        for phase in PHASES[:-1]:
            acme.reach(ada, phase, **texts)
            for agent in others:
                agent("resume", "acme", "--checkout", ".")
                agent("trust", "acme", "--yes", code=None)
            world.save(phase)
    world.counts.clear()
    yield world
    print("".join(f"\n{count:8} {name}" for name, count in sorted(world.counts.items())))


@pytest.fixture
def world(prepared):
    with prepared.installed():
        yield prepared
