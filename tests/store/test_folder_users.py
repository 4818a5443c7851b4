"""A folder store that belongs to someone else, or to a group. Only root can act as several users."""

import os
import re
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from fde_engine.store.folder import FolderStore
from tests import acme
from tests.machine import Machine

GROUP = 54_320
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="Acting as two Unix users needs root.")


@pytest.fixture
def common():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder).resolve()


def user(common, name, number):
    machine = Machine(common, common / "store", name)
    (machine.home / ".cache/fde-engine/templates").mkdir(parents=True)
    if os.geteuid() == 0:
        for folder in (machine.folder, machine.home, *machine.home.rglob("*")):
            os.chown(folder, number, number)
        machine.env["AS_USER"] = f"{number} {GROUP}"
    return machine


def make_read_only(store):
    for path in (store, *store.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)


def contents(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


@needs_root
@pytest.mark.parametrize("mode", [0o770, 0o2770, 0o777], ids=oct)
def test_two_users_of_one_folder_can_both_write(common, mode):
    store = common / "store"
    store.mkdir()
    os.chown(store, 0, 0 if mode == 0o777 else GROUP)
    store.chmod(mode)
    ada, bo = user(common, "ada", 54_321), user(common, "bo", 54_322)
    ada("init", "acme")
    for machine in (bo, ada):
        machine("sync", "acme", "pull")
        machine.write("fde/acme/notes/all.md", machine.root.name).chmod(0o644)
        assert machine("sync", "acme", "push").err == ""
        assert (store / "fde/engagements/acme/notes/all.md").read_text() == machine.root.name
        shutil.rmtree(machine.folder / "fde")
    bo("init", "brio")
    assert "brio" in ada("list").out
    assert {path.stat().st_uid for path in store.glob("fde/journals/acme/events/*")} == {54_321, 54_322}


@pytest.mark.parametrize(
    ("root", "folder", "file"),
    [(0o755, 0o700, 0o600), (0o1777, 0o700, 0o600), (0o770, 0o770, 0o660), (0o777, 0o777, 0o666)],
    ids=oct,
)
def test_only_those_who_may_write_to_the_store_s_folder_gain_anything(tmp_path, root, folder, file):
    tmp_path.chmod(root)
    umask = os.umask(0o077)
    try:
        FolderStore(tmp_path).write("fde/index/acme.json", b"{}")
    finally:
        os.umask(umask)
    modes = [stat.S_IMODE((tmp_path / path).stat().st_mode) & 0o777 for path in ("fde/index", "fde/index/acme.json")]
    assert modes == [folder, file]


@pytest.mark.slow
@pytest.mark.parametrize("has_journal", [True, False], ids=["ours", "never imported"])
def test_a_read_only_store_is_read_with_its_outside_edits(common, has_journal):
    owner, reader = Machine(common, common / "store", "owner"), user(common, "bo", 54_322)
    acme.reach(owner, "architecture")
    store = owner.store
    with (store / "fde/engagements/acme/intake/brief.md").open("a") as brief:
        brief.write("\nAdded in the store.\n")
    if not has_journal:
        shutil.rmtree(store / "fde/journals")
        shutil.rmtree(store / "fde/index")
        state = store / "fde/engagements/acme/engagement.md"
        state.write_text(re.sub(r"(?m)^heads: .*\n", "", state.read_text()))
    make_read_only(store)
    before = contents(store)

    assert reader.json("status", "acme")["phase"] == "architecture"
    for command in ("next", "resume", "log", "cost", "trace", "report", "tasks"):
        reader(command, "acme")
    assert "acme" in reader("list").out
    reader("sync", "acme", "pull")
    reader("resume", "acme", "--checkout", "there")
    reader("copy", "acme", "--to", "./own")
    for place in ("fde", "there/fde", "own/fde/engagements"):
        assert "Added in the store." in reader.read(f"{place}/acme/intake/brief.md")
    assert "read-only for you" in reader.error("sync", "acme", "push")["hint"]
    assert contents(store) == before
