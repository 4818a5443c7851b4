"""A kill before each change that `redact` and `delete` make to a file, in the store or on the machine."""

import shutil
import signal
from itertools import count

import pytest

from tests import acme
from tests.removal import leak
from tests.removal.leak import files_in, holding, redact

pytestmark = pytest.mark.slow


def crashes(fde, other, store, command):
    """Yield after each crash, with the store and both machines put back before it."""
    fde("init", "acme", "--idea", f"Log in with {leak.SECRET} and count.")
    fde("delegate", "acme", "--to", "bo")
    acme.put(fde, "brief", leak.TEXTS["brief"])
    fde("decide", "acme", f"Use {leak.SECRET} for the till.")
    fde("park", "acme", "--next", f"Change {leak.SECRET}.")
    fde("stop", "acme", "--reason", "Enough.")
    acme.put(fde, "retro", leak.TEXTS["retro"])
    fde("sync", "acme", "push")
    assert holding({"playbook": (store / "fde/playbook.md").read_bytes()})
    other("sync", "acme", "pull")
    folders = (store, fde.home, fde.folder, other.home, other.folder)
    for folder in folders:
        shutil.copytree(folder, f"{folder}.saved", symlinks=True)
    for step in count():
        if command(code=None, KILL_AT_CHANGE=step).code != -signal.SIGKILL:
            assert step > 20
            return
        yield step
        for folder in folders:
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}.saved", folder, symlinks=True)


def test_a_redaction_can_be_repeated_after_a_crash_at_any_point(fde, other, store):
    for step in crashes(fde, other, store, lambda **options: redact(fde, **options)):
        if step % 2:  # Either the same machine comes back first, or another one does.
            assert other.json("status", "acme")["incomplete"] is False, step
        redact(fde)
        log = other("log", "acme").out
        assert (log.count("removed a text"), log.count("for the till"), "outside" in log) == (1, 1, False), step
        assert holding(files_in(store, fde.home, fde.folder, other.home, other.folder)) == [], step
        assert not (store / "fde/set-aside").exists(), step


def test_a_deletion_can_be_repeated_after_a_crash_at_any_point(fde, other, store):
    for step in crashes(fde, other, store, lambda **options: fde("delete", "acme", "--yes", **options)):
        if step:
            other("doctor", "acme", code=1)
        fde("delete", "acme", "--yes", code=None)
        other("status", "acme", code=1)
        left = {path.removeprefix(str(store)): data for path, data in files_in(store).items() if "locks" not in path}
        assert holding(left, (b"acme", *leak.ENDS)) == [], step
        assert holding(files_in(fde.home, fde.folder, other.home)) == [], step
