import shutil
import signal
import stat
import subprocess
import sys
import threading

import pytest

from fde_engine.errors import Unreachable
from tests.standin import LOST, Reply

PATH = "fde/a.md"


def cached_files(store):
    return [path for path in store.cache.rglob("*") if path.is_file()]


def requests_made(standin, call):
    before = len(standin.log)
    call()
    return len(standin.log) - before


def row(version, uploaded_at, state="uploaded"):
    return {"id": version, "name": "a.md", "state": state, "uploaded_at": uploaded_at}


def test_a_listing_is_one_request_and_a_write_two(standin, store):
    assert requests_made(standin, lambda: store.write(PATH, b"text")) == 2
    assert requests_made(standin, lambda: store.listing("fde")) == 1


def test_a_version_saves_the_look_up(standin, store):
    standin.files.redirect_downloads = False
    standin.put(PATH, b"text")
    standin.put("fde/b.md", b"text")
    version = store.listing("fde").files["a.md"]
    assert requests_made(standin, lambda: store.read(PATH, version)) == 1
    assert requests_made(standin, lambda: store.read("fde/b.md")) == 2


def test_the_newest_landed_version_of_a_repeated_name_counts(standin, store):
    rows = [
        row("older", "2026-08-01T10:00:00Z"),
        row("newest", "2026-08-01T10:00:00.12345Z"),
        row("old", "2026-08-01T10:00:00.1Z"),
        row("unfinished", None),
        row("deleted", "2026-08-02T10:00:00Z", "deleted"),
    ]
    standin.faults.add(Reply(200, {"files": rows}))
    assert store.listing("fde").files == {"a.md": "newest"}


@pytest.mark.parametrize("body", [b"", b"<html>Sign in</html>", [], {}, {"files": None}, {"files": [{"name": "a"}]}])
def test_a_malformed_reply_is_unreachable_and_never_empty(standin, store, body):
    standin.faults.always(Reply(200, body))
    for call in (store.listing, store.read, store.delete, lambda path: store.write(path, b"x")):
        with pytest.raises(Unreachable):
            call(PATH)


@pytest.mark.parametrize("frozen", [True, False])
def test_reading_by_name_sees_past_a_stale_listing(standin, store, frozen):
    if frozen:
        standin.files.freeze_listings()
    else:
        standin.files.listing_lag = 3600
    standin.put(PATH, b"text")
    assert store.listing("fde").files == {}
    assert store.read(PATH) == b"text"
    standin.files.release_listings()
    assert list(store.listing("fde").files) == ["a.md"]


def test_a_version_that_is_gone_falls_back_to_the_name(standin, store):
    standin.put(PATH, b"old")
    standin.files.freeze_listings()
    standin.remove(PATH)
    standin.put(PATH, b"new")
    assert store.read(PATH, store.listing("fde").files["a.md"]) == b"new"


@pytest.mark.parametrize("fault", [403, 404, 500, LOST, Reply(200, b""), Reply(200, b"te")])
def test_a_failed_download_is_an_error_and_leaves_no_trace(standin, store, no_waits, fault):
    standin.put(PATH, b"text")
    standin.faults.always(fault, path="/download$")
    for version in ("", store.listing("fde").files["a.md"]):
        with pytest.raises(Unreachable):
            store.read(PATH, version)
    standin.faults.clear()
    assert store.read(PATH) == b"text"


@pytest.mark.parametrize(
    ("fault", "path"),
    [(LOST, "^/input"), (500, "^/input"), (LOST, "^/upload/"), (500, "^/upload/"), (410, "^/upload/")],
)
def test_an_uncertain_upload_is_repeated_whole(standin, store, no_waits, fault, path):
    standin.files.list_unfinished = True
    standin.faults.add(fault, method="POST", path=path)
    store.write(PATH, b"text")
    assert [entry.origin for entry in standin.log][-2:] == ["api", "storage"]
    assert (standin.paths(), standin.get(PATH), store.read(PATH)) == ([PATH], b"text", b"text")


def test_an_upload_redirected_without_its_bytes_is_not_a_success(standin, store, no_waits):
    standin.routes.append(("storage", "GET", "/welcome", lambda request: Reply()))
    standin.faults.add(Reply(302, headers={"Location": "/welcome"}), path="^/upload/")
    store.write(PATH, b"text")
    assert standin.get(PATH) == b"text"


def test_a_failed_write_leaves_the_old_content(standin, store, no_waits):
    standin.files.list_unfinished = True
    standin.put(PATH, b"old")
    standin.faults.always(500, path="^/upload/")
    with pytest.raises(Unreachable):
        store.write(PATH, b"new")
    assert store.read(PATH) == b"old"


def test_a_delete_whose_reply_was_lost_succeeds(standin, store, no_waits):
    standin.put(PATH, b"text")
    standin.faults.add(LOST, method="DELETE")
    store.delete(PATH)
    assert standin.get(PATH) is None


def test_files_survive_random_faults(standin, store, no_waits):
    standin.faults.at_random(0.15, seed=1)
    files = {f"fde/journals/{number}": b"%d" % number for number in range(30)}
    for path, data in files.items():
        store.write(path, data)
    assert {path: store.read(path) for path in files} == files
    assert len(standin.log) > 5 * len(files)


@pytest.mark.parametrize("data", [b"", b"text"])
@pytest.mark.parametrize("written_here", [True, False])
def test_a_warm_read_costs_one_request_by_name_and_none_by_version(standin, store, new_store, written_here, data):
    if written_here:
        store.write(PATH, data)
    else:
        standin.put(PATH, data)
        store.read(PATH)
    later = new_store()
    version = later.listing("fde").files["a.md"]
    standin.log.clear()
    assert (later.read(PATH, version), len(standin.log)) == (data, 0)
    assert (later.read(PATH), len(standin.log)) == (data, 1)


def test_the_cache_keeps_one_version_of_small_files_outside_the_journals(store):
    for data in (b"one", b"two"):
        store.write(PATH, data)
    store.write("fde/journals/acme/events/1.json", b"{}")
    store.write("fde/large.pdf", bytes(1_000_001))
    assert len(cached_files(store)) == 1
    store.delete(PATH)
    assert cached_files(store) == []


def test_the_cache_is_private_even_after_being_cleared(store, tmp_path):
    assert store.cache == tmp_path / "store-cache" / "fulcra" / "v1" / store.identity
    assert stat.S_IMODE(store.cache.stat().st_mode) == 0o700
    shutil.rmtree(store.cache)
    store.write(PATH, b"text")
    assert stat.S_IMODE(store.cache.stat().st_mode) == 0o700


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"!"])
def test_a_damaged_cache_is_a_miss(store, damage):
    store.write(PATH, b"text")
    (entry,) = cached_files(store)
    entry.write_bytes(damage(entry.read_bytes()))
    assert store.read(PATH) == b"text"


def test_an_unusable_cache_fails_nothing(new_store, tmp_path):
    (tmp_path / "store-cache").write_text("A file is in the folder's place.")
    store = new_store()
    with store.lock("acme"):
        store.write(PATH, b"text")
        assert store.read(PATH) == b"text"
        store.delete(PATH)


def test_a_lock_lets_errors_through(store):
    with pytest.raises(Unreachable), store.lock("acme"):
        raise Unreachable("Down.", "Wait.")


def test_each_runs_calls_at_once_and_a_single_call_in_place(store):
    barrier = threading.Barrier(12)
    store.each(lambda _: barrier.wait(timeout=30), range(12))
    assert store.each(lambda _: threading.current_thread(), [1]) == [threading.current_thread()]


def test_each_starts_no_more_calls_after_a_failure(standin, store):
    standin.faults.always(403)
    with pytest.raises(Unreachable):
        store.each(store.listing, map(str, range(100)))
    assert len(standin.log) <= 12


def test_ctrl_c_does_not_wait_for_calls_that_never_end(standin, tmp_path):
    program = f"""
import os, pathlib, signal, threading
from fde_engine.store.fulcra import FulcraStore
signal.signal(signal.SIGINT, signal.default_int_handler)
store = FulcraStore(pathlib.Path({str(tmp_path)!r}))
def hang(_):
    os.write(1, b".")
    threading.Event().wait()
store.each(lambda _: store.each(hang, range(2)), range(2))
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        try:
            child.stdout.read(4)
            child.send_signal(signal.SIGINT)
            assert child.wait(timeout=30) == -signal.SIGINT
        finally:
            child.kill()
