"""What every store promises."""

from contextlib import suppress

import pytest

from fde_engine.errors import FdeError
from fde_engine.store.folder import FolderStore
from fde_engine.store.open_store import open_store
from fde_engine.store.protocol import Listing, walk


@pytest.fixture(params=["folder", "fulcra", "git", "s3"])
def new(request, tmp_path):
    if request.param == "fulcra":
        return request.getfixturevalue("new_store")
    if request.param != "folder":
        url = request.getfixturevalue("git_host" if request.param == "git" else "s3").url
        return lambda: open_store(url)
    return lambda: FolderStore(tmp_path / "store", durable=False)


@pytest.fixture
def store(new):
    return new()


def test_what_was_never_written_is_absent(store):
    assert store.read("fde/nothing.md") is None
    assert store.listing("fde/nowhere") == Listing({}, [])
    store.delete("fde/nothing.md")


@pytest.mark.parametrize("data", [b"", b"text\r\n", bytes(range(256)) * 5000], ids=["empty", "text", "large"])
@pytest.mark.parametrize("path", ["top.md", "fde/journals/a/b", "fde/é 100%/a&b=c+d #1?.md"])
def test_bytes_come_back_exactly(store, new, path, data):
    store.write(path, data)
    assert new().read(path) == data


def test_the_last_write_wins(store, new):
    store.write("fde/a.md", b"one")
    new().write("fde/a.md", b"two")
    assert store.read("fde/a.md") == b"two"
    assert store.read("fde/a.md", store.listing("fde").files["a.md"]) == b"two"


def test_a_listing_is_one_level_without_hidden_files(store):
    for path in ("fde/a.md", "fde/.hidden", "fde/below/b.md", "fde/below/deeper/c.md", "fde-other/d.md"):
        store.write(path, b"x")
    files, folders = store.listing("fde")
    assert (list(files), folders) == (["a.md"], ["below"])
    assert sorted(store.listing("").folders) == ["fde", "fde-other"]
    assert sorted(walk(store, "fde")) == ["a.md", "below/b.md", "below/deeper/c.md"]


def test_deleting_brings_no_older_version_back(store):
    store.write("fde/a.md", b"one")
    store.write("fde/a.md", b"two")
    version = store.listing("fde").files["a.md"]
    store.delete("fde/a.md")
    assert store.read("fde/a.md", version) is None
    assert store.read("fde/a.md") is None
    assert store.listing("fde").files == {}


def test_under_a_lock_a_store_shows_its_own_writes_and_keeps_them_after_an_error(store, new):
    store.write("fde/gone/a.md", b"old")
    with suppress(KeyError), store.lock("acme"):
        store.write("fde/new/b.md", b"new")
        store.delete("fde/gone/a.md")
        assert (list(walk(store, "fde")), store.read("fde/new/b.md")) == (["new/b.md"], b"new")
        raise KeyError
    assert list(walk(new(), "fde")) == ["new/b.md"]


def test_dropping_old_versions_and_the_cache_keeps_the_present_ones(store, new):
    store.write("fde/a.md", b"one")
    store.write("fde/a.md", b"two")
    store.drop_old_versions()
    store.clear_cache()
    assert (store.read("fde/a.md"), new().read("fde/a.md")) == (b"two", b"two")


def test_a_lock_keeps_out_other_holders_of_its_name_until_released(store, new):
    with store.lock("acme"):
        with pytest.raises(FdeError) as raised, new().lock("acme", wait=False):
            pass
        assert raised.value.code == "busy"
        with new().lock("other", wait=False):
            pass
    with new().lock("acme", wait=False):
        pass


@pytest.mark.parametrize("count", [0, 1, 30])
def test_each_keeps_order_when_nested(store, count):
    table = store.each(lambda row: store.each(lambda column: (row, column), range(3)), iter(range(count)))
    assert table == [[(row, column) for column in range(3)] for row in range(count)]


def test_each_raises_the_first_error(store):
    with pytest.raises(ValueError, match="first"):
        store.each(int, ["1", "first", "2", "second"])
