from tests.store.conftest import client, home, new_client, new_store, no_waits, standin, store  # noqa: F401 - fixtures
