import pytest
import stamina

from fde_engine.fulcra.client import Client
from fde_engine.store.fulcra import FulcraStore
from tests.standin import StandIn
from tests.store.s3_proxy import s3_proxy  # noqa: F401 - a fixture


@pytest.fixture
def home(tmp_path):
    return tmp_path / "fulcra-home"


@pytest.fixture
def standin(home, monkeypatch):
    with StandIn() as standin:
        for name, value in standin.sign_in(home).items():
            monkeypatch.setenv(name, value)
        yield standin


@pytest.fixture
def no_waits():
    """Retry as often as usual, without the pauses."""
    with stamina.set_testing(True, attempts=100, cap=True):
        yield


@pytest.fixture
def new_client(standin):
    made = []

    def make(**options):
        made.append(Client(**options))
        return made[-1]

    yield make
    for client in made:
        client.close()


@pytest.fixture
def client(new_client):
    return new_client()


@pytest.fixture
def new_store(standin, tmp_path):
    """Stores as separate commands would open them, with one cache between them."""
    made = []

    def make():
        made.append(FulcraStore(tmp_path / "store-cache"))
        return made[-1]

    yield make
    for store in made:
        store.client.close()


@pytest.fixture
def store(new_store):
    return new_store()
