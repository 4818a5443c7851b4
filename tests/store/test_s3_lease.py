"""The lock across machines, against a real SeaweedFS. Each store here has a cache of its own, as a machine does."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from fde_engine import parallel
from fde_engine.errors import FdeError, Unreachable
from fde_engine.store.s3 import lease
from fde_engine.store.s3.store import S3Store
from tests.store.s3_proxy import ignoring_conditions

HOLD = """
import pathlib, sys
from fde_engine.store.s3.store import S3Store
with S3Store(sys.argv[1], pathlib.Path(sys.argv[2])).lock("acme"):
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def on(s3, tmp_path):
    return lambda machine: S3Store(s3.url, tmp_path / machine)


@contextmanager
def held_by_a_process(s3, cache):
    command = [sys.executable, "-c", HOLD, s3.url, cache]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"held\n"
        yield holder


@pytest.mark.slow
def test_four_machines_that_count_under_the_lock_lose_no_count(on):
    def count(machine):
        store = on(machine)
        for _ in range(3):
            with store.lock("acme"):
                store.write("count", (store.read("count") or b"") + b"|")

    parallel.each(count, "abcd", 4)
    assert on("e").read("count") == b"|" * 12


@pytest.mark.slow
def test_a_living_holder_keeps_another_machine_out_and_a_killed_one_runs_out(s3, on, tmp_path, monkeypatch):
    with held_by_a_process(s3, tmp_path / "a") as holder:
        with pytest.raises(FdeError, match="on another machine") as raised, on("b").lock("acme", wait=False):
            pass
        assert raised.value.code == "busy"
        holder.kill()
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.5)
    with (store := on("b")).lock("acme", wait=False):
        store.write("file", b"taken over")
    assert s3.files()["file"] == b"taken over"


@pytest.mark.slow
def test_the_killed_holder_s_own_machine_does_not_wait_for_the_lease(s3, on, tmp_path, monkeypatch):
    with held_by_a_process(s3, tmp_path / "a") as holder:
        holder.kill()
    monkeypatch.setattr(lease, "PATIENCE_SECONDS", 0)
    with pytest.raises(FdeError, match="holds the lock"), on("b").lock("acme"):
        pass
    with on("a").lock("acme"):
        pass


def test_a_holder_that_slept_through_its_lease_writes_nothing_more(s3, on, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 600)
    monkeypatch.setattr(lease, "TRUST_SECONDS", 0.1)
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.2)
    sleeper, other = on("a"), on("b")
    with sleeper.lock("acme"):
        with other.lock("acme"):
            other.write("file", b"newer")
        with pytest.raises(FdeError) as raised:
            sleeper.write("file", b"stale")
    assert (raised.value.code, s3.files()["file"]) == ("lock-lost", b"newer")


@pytest.mark.slow
def test_a_lost_reply_neither_loses_the_lock_nor_leaves_it_held(s3_proxy, on, monkeypatch):
    store = on("a")
    assert store.probe_conditions()
    faults = []
    s3_proxy.fault = lambda request: faults.pop() if faults and request.has_condition else None
    faults.append("lose the reply")  # Of the write that takes the lock.
    with store.lock("acme"):
        assert not faults
        store.write("file", b"written")
        faults.append("lose the reply")  # Of the write that releases it.
    assert not faults
    monkeypatch.setattr(lease, "PATIENCE_SECONDS", 0)
    with on("b").lock("acme"):
        assert store.read("file") == b"written"


@pytest.mark.parametrize(
    "fault",
    [ignoring_conditions, lambda request: (501, "NotImplemented") if request.has_condition else None],
    ids=["ignored", "rejected"],
)
def test_a_server_without_conditions_is_found_out_and_still_used(s3, s3_proxy, on, fault):
    s3_proxy.fault = fault
    assert not on("a").probe_conditions()
    with (store := on("a")).lock("acme"), on("b").lock("acme", wait=False):
        store.write("file", b"written")
    assert s3.files() == {"file": b"written"}


@pytest.mark.slow
def test_an_outage_during_the_probe_is_not_taken_for_a_server_without_conditions(s3, s3_proxy, on):
    s3_proxy.fault = lambda request: (503, "SlowDown") if request.has_condition else None
    with pytest.raises(Unreachable), on("a").lock("acme"):
        pass
    s3_proxy.fault = lambda request: None
    with on("a").lock("acme"):
        assert any(path.startswith("fde/.locks/v1/") for path in s3.files())
