import pytest

from fde_engine.coord.team import Team
from fde_engine.store.folder import FolderStore


@pytest.fixture
def bo(store):
    """An agent on the bus that does not have fde-engine."""
    return Team(FolderStore(store), "fde", "bo")
