import pytest

from tests.web.served import Served


@pytest.fixture
def served(fde):
    with Served(fde) as server:
        yield server
    assert "Traceback" not in server.log, server.log
