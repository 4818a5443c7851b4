"""Names that differ only in case or normalisation, on a disk that takes them for one.

The disk is simulated, unless FOLDING_DISK names a folder on a real one.
"""

import io
import os
import tempfile
import unicodedata
from pathlib import Path

import pytest

from fde_engine.cli.output import Stderr
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.secrets_guard import Guard
from fde_engine.session.views import write_copies
from fde_engine.settings import load_settings
from tests.acme import ARCHITECTURE, PLAN, reach
from tests.machine import standing_in_for
from tests.session.conftest import InProcess


@pytest.fixture
def disk(tmp_path, monkeypatch):
    if real := os.environ.get("FOLDING_DISK"):
        return Path(tempfile.mkdtemp(dir=real))
    root, listdir = tmp_path / "disk", os.listdir
    root.mkdir()

    def key(name):
        return unicodedata.normalize("NFD", name).lower()

    def resolved(path):
        if not isinstance(path, str | Path) or not Path(path).is_relative_to(root):
            return path
        found = root
        for part in Path(path).relative_to(root).parts:
            names = listdir(found) if os.access(f"{found}/.", os.F_OK) else []
            found /= next((name for name in names if key(name) == key(part)), part)
        return str(found)

    def folding(call, paths):
        return lambda *given, **options: call(*map(resolved, given[:paths]), *given[paths:], **options)

    for name in ("stat", "lstat", "scandir", "unlink", "mkdir", "rmdir"):
        monkeypatch.setattr(os, name, folding(getattr(os, name), 1))
    monkeypatch.setattr(os, "replace", folding(os.replace, 2))
    monkeypatch.setattr("builtins.open", folding(open, 1))
    monkeypatch.setattr(io, "open", folding(io.open, 1))
    return root


@pytest.fixture
def mac(tmp_path, store, disk):
    """A machine whose working folder is on the folding disk."""
    machine = InProcess(tmp_path, store, "mac")
    machine.folder = disk
    return machine


def push_namesakes(machine, first="Notes.md", second="notes.md"):
    machine.write(f"fde/acme/{first}", "First\n")
    machine.write(f"fde/acme/{second}", "Second\n")
    assert "one name on some disks" in machine("sync", "acme", "push").err


@pytest.mark.parametrize("names", [("Notes.md", "notes.md"), ("Art/a", "art/a"), ("cafe\u0301.md", "caf\xe9.md")])
def test_a_mirror_holds_one_of_two_namesakes_and_never_takes_it_for_the_other(ada, mac, views, names):
    first, second = names
    ada("init", "acme")
    push_namesakes(ada, first, second)
    mac("sync", "acme", "pull")
    assert mac.read(f"fde/acme/{first}") == "First\n"
    assert mac.json("sync", "acme", "push")["pushed"] == []
    mac.write(f"fde/acme/{first}", "Edited\n")
    assert mac.json("sync", "acme", "push")["pushed"] == [first]
    assert (views / second).read_text() == "Second\n"


def test_a_pull_leaves_a_local_namesake_alone(ada, mac):
    ada("init", "acme")
    mac("sync", "acme", "pull")
    mac.write("fde/acme/Notes.md", "Not pushed\n")
    ada.write("fde/acme/notes.md", "Another file\n")
    ada("sync", "acme", "push")
    assert mac.json("sync", "acme", "pull")["skipped"] == ["notes.md"]
    assert mac.read("fde/acme/Notes.md") == "Not pushed\n"


def test_a_change_of_case_travels_and_folders_that_fold_make_no_new_files(ada, mac):
    ada("init", "acme")
    for path in ("notes.md", "Art/a", "art/b"):
        ada.write(f"fde/acme/{path}", path)
    ada("sync", "acme", "push")
    mac("sync", "acme", "pull")
    (ada.folder / "fde/acme/notes.md").rename(ada.folder / "fde/acme/Notes.md")
    ada("sync", "acme", "push")
    mac("sync", "acme", "pull")
    assert "Notes.md" in [entry.name for entry in os.scandir(mac.folder / "fde/acme")]
    assert mac.json("sync", "acme", "push")["pushed"] == []


def test_a_folder_store_keeps_both_namesakes_in_its_journal(ada, bo, disk):
    for machine in (ada, bo):
        machine.env["FDE_STORE"] = str(disk)
    ada("init", "acme")
    push_namesakes(ada)
    ada.write("fde/acme/notes.md", "Second, edited\n")
    ada.write("fde/acme/Plan.md", "No plan\n")
    ada("sync", "acme", "push")
    bo("sync", "acme", "pull")
    assert (bo.read("fde/acme/Notes.md"), bo.read("fde/acme/notes.md")) == ("First\n", "Second, edited\n")
    assert (disk / "fde/engagements/acme/Notes.md").read_text() == "First\n"
    assert "outside edit" not in bo("log", "acme").out


def test_a_push_is_not_merged_with_a_namesake_that_someone_put_in_the_store(ada, disk):
    ada.env["FDE_STORE"] = str(disk)
    ada("init", "acme")
    (disk / "fde/engagements/acme/Notes.md").write_text("First\n")
    ada.write("fde/acme/notes.md", "Second\n")
    ada("sync", "acme", "push")
    ada("sync", "acme", "pull")
    assert (ada.read("fde/acme/Notes.md"), ada.read("fde/acme/notes.md")) == ("First\n", "Second\n")


def test_a_task_is_given_both_namesakes_and_the_true_plan(ada, disk):
    reach(ada, "plan")
    push_namesakes(ada)
    ada.write("fde/acme/Architecture.md", "Not the architecture\n")
    ada("sync", "acme", "push")
    with standing_in_for(ada):
        session = open_to_read(Context(load_settings(), Stderr(), ada.folder, "relayed", Guard()), "acme")
        write_copies(session, disk, session.state.blobs())
    assert (disk / "architecture.md").read_text() == ARCHITECTURE
    assert {"First\n", "Second\n", "Not the architecture\n"} <= {file.read_text() for file in disk.glob("*.md")}


def test_where_case_is_folded_the_plan_is_the_plan_in_any_case(ada, mac, views):
    reach(ada, "plan")
    mac("sync", "acme", "pull")
    (mac.folder / "fde/acme/plan.md").unlink()
    mac.write("fde/acme/Plan.md", PLAN)
    assert mac.json("sync", "acme", "push")["pushed"] == ["plan.md"]


@pytest.mark.parametrize("place", ["store", "mirror"])
def test_elsewhere_a_document_in_another_case_is_pointed_out(ada, views, place):
    reach(ada, "plan")
    folder = views if place == "store" else ada.folder / "fde/acme"
    (folder / "Plan.md").write_text(PLAN)
    assert "Plan.md does not count as plan.md" in ada("status", "acme").all
