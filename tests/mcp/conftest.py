from itertools import count

import pytest

from tests.machine import Machine
from tests.mcp.chat import connect

NUMBERS = count(1)


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """The machine that the shared server runs on."""
    root = tmp_path_factory.mktemp("mcp")
    return Machine(root, root / "store")


@pytest.fixture(scope="session")
def server(host):
    """Its temporary folders lie under the user's working folder, where a mirror above them could be taken up."""
    (host.folder / "tmp").mkdir()
    flags = ("--store", str(host.store), "--agent", "chat", "--team", "shop")
    with connect(host, *flags, TMPDIR=str(host.folder / "tmp"), FDE_STORE=str(host.root / "unused")) as chat:
        yield chat


@pytest.fixture
def chat(server):
    """The shared server, with a slug that no test has used."""
    server.slug, server.forms = f"shop-{next(NUMBERS)}", []
    return server
