import pytest

from tests import acme
from tests.faults import documents
from tests.faults.oracle import PHASES
from tests.faults.world import World


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """A world saved in each phase and in the build of a second round. Every agent has the documents and the code."""
    world = World(tmp_path_factory.mktemp("world"))
    ada = world.agents[0]
    texts = {name: documents.text(name) for name in acme.TEXTS}
    with world.installed():
        for agent in world.agents:
            for name, text in texts.items():
                (agent.home / f"{name}.md").write_text(text)
        acme.reach(ada, "intake")
        documents.edit(ada, "notes")
        ada.commit(readme="Orders\n")
        ada("park", "acme", "--repo", ".")
        world.links["Client"] = ada.json("invite", "acme", "--name", "Client")["url"]
        for phase in PHASES:
            acme.reach(ada, phase, **texts)
            if phase == "retro":
                acme.put(ada, "retro", texts["retro"])
                ada("sync", "acme", "push")
            _share(world, phase)
        ada("change", "acme", "mark-0-", "--accept", documents.accept("mark-0-"))
        ada("approve", "acme", "plan", "--by", "Client")
        ada("phase", "acme", "build")
        _share(world, "round")
    world.counts.clear()
    yield world
    print("".join(f"\n{count:8} {name}" for name, count in sorted(world.counts.items())))


@pytest.fixture
def world(prepared):
    with prepared.installed():
        yield prepared


def _share(world, name):
    for agent in world.agents[1:]:
        agent("resume", "acme", "--checkout", ".")
        agent("trust", "acme", "--yes", code=None)
    world.save(name)
