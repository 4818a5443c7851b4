import pytest

from fde_engine.coord.team import Team
from fde_engine.store.folder import FolderStore
from fde_engine.store.fulcra import FulcraStore
from tests.standin import StandIn


@pytest.fixture
def standin():
    with StandIn() as standin:
        yield standin


@pytest.fixture
def env(standin, tmp_path):
    return standin.sign_in(tmp_path / "home")


@pytest.fixture
def remote(env, tmp_path, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    store = FulcraStore(tmp_path / "cache")
    yield store
    store.client.close()


@pytest.fixture(params=["folder", "fulcra"])
def lead(request, tmp_path):
    is_local = request.param == "folder"
    return Team(
        FolderStore(tmp_path / "store", False) if is_local else request.getfixturevalue("remote"), "demo", "lead"
    )


@pytest.fixture
def builder(lead):
    return Team(lead.store, "demo", "builder")
