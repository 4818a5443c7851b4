import os
import shutil

import pytest

from tests.acme import BRIEF, codes, put, reach

LINES = "".join(f"line {n}\n" for n in range(10))
NOTES = "fde/acme/notes.md"


@pytest.fixture
def shared(fde, other):
    """Both machines hold the same notes and picture."""
    fde("init", "acme")
    fde.write(NOTES, LINES)
    fde.write("fde/acme/art/logo.png", b"\x89PNG\0one")
    assert fde("sync", "acme", "push").out.startswith("pushed: art/logo.png, notes.md (skipped 2 unchanged)")
    assert other("sync", "acme", "pull").out.startswith("pulled: art/logo.png, engagement.md, notes.md (skipped")


def test_a_push_is_one_event_and_a_second_moves_nothing(fde, other, store, shared):
    assert len(list((store / "fde/journals/acme/events").iterdir())) == 2
    assert (other.folder / "fde/acme/art/logo.png").read_bytes() == b"\x89PNG\0one"
    assert fde("sync", "acme", "push").out == "pushed: (nothing) (skipped 4 unchanged)\n"
    assert other("sync", "acme", "pull").out == "pulled: (nothing) (skipped 4 unchanged)\n"


@pytest.mark.parametrize("direction", ["push", "pull"])
def test_edits_that_do_not_overlap_merge(fde, other, shared, direction):
    fde.write(NOTES, LINES.replace("line 1", "ada's"))
    other.write(NOTES, LINES.replace("line 8", "bo's").replace("\n", "\r\n"))
    fde("sync", "acme", "push")
    other("sync", "acme", direction)
    other("sync", "acme", "push")
    fde("sync", "acme", "pull")
    assert fde.read(NOTES) == other.read(NOTES) == LINES.replace("line 1", "ada's").replace("line 8", "bo's")


@pytest.mark.parametrize("direction", ["push", "pull"])
def test_edits_that_overlap_are_both_kept_and_shown(fde, other, shared, direction):
    fde.write(NOTES, LINES.replace("line 1", "ada's"))
    other.write(NOTES, LINES.replace("line 1", "bo's"))
    fde("sync", "acme", "push")
    assert other.json("sync", "acme", direction, code=1)["conflicts"] == ["notes.md"]
    assert "bo's\n=======\nada's" in other.read(NOTES)
    put(other, "brief", BRIEF)
    assert other.error("phase", "acme", "interview", "--waive", "x")["blockers"][0]["code"] == "conflict"
    other.write(NOTES, "settled")
    other("phase", "acme", "interview")


def test_two_versions_of_a_binary_file_are_both_kept(fde, other, shared):
    fde.write("fde/acme/art/logo.png", b"\0ada")
    other.write("fde/acme/art/logo.png", b"\0bo")
    fde("sync", "acme", "push")
    (copy,) = other.json("sync", "acme", "push", code=1)["conflicts"]
    fde("sync", "acme", "pull", code=1)
    for machine in (fde, other):
        assert {file.read_bytes() for file in (machine.folder / "fde/acme/art").iterdir()} == {b"\0ada", b"\0bo"}
    (fde.folder / "fde/acme" / copy).unlink()
    fde("sync", "acme", "push")
    assert "conflict" not in codes(fde)


def test_a_deletion_travels_but_never_beats_an_edit(fde, other, store, shared):
    (fde.folder / NOTES).unlink()
    (fde.folder / "fde/acme/art/logo.png").unlink()
    fde("sync", "acme", "push")
    assert not (store / "fde/engagements/acme/notes.md").exists()
    other.write(NOTES, "still wanted")
    other("sync", "acme", "pull")
    assert not (other.folder / "fde/acme/art/logo.png").exists()
    other("sync", "acme", "push")
    fde("sync", "acme", "pull")
    assert fde.read(NOTES) == "still wanted"


def test_a_stale_or_emptied_mirror_undoes_nothing(fde, other, store, shared):
    fde.write(NOTES, "newer")
    fde("sync", "acme", "push")
    assert other.json("sync", "acme", "push")["pushed"] == []
    for file in (other.folder / "fde/acme").rglob("[!.]*.*"):
        file.unlink()
    assert other.json("sync", "acme", "push")["pushed"] == []
    assert (store / "fde/engagements/acme/notes.md").read_text() == "newer"


def test_a_pull_into_a_folder_with_no_record_keeps_the_file_that_is_there(fde, shared):
    fde.write("copy/notes.md", "unpushed work\n")
    fde("sync", "acme", "pull", "--dir", "copy", code=1)
    assert "unpushed work" in fde.read("copy/notes.md")


def test_links_hidden_and_generated_files_are_not_uploaded(fde, store, shared):
    mirror = fde.folder / "fde/acme"
    (mirror / "link.md").symlink_to(fde.write("private.txt", "private"))
    (mirror / "up").symlink_to(fde.folder)
    os.mkfifo(mirror / "pipe")
    for path in ("node_modules/a.js", ".git/config", "sub/__pycache__/a.pyc"):
        fde.write(f"fde/acme/{path}", "x")
    result = fde.json("sync", "acme", "push")
    assert result["pushed"] == []
    assert result["skipped"] == [".git", "link.md", "node_modules", "pipe", "sub/__pycache__", "up"]


def test_a_path_from_the_store_cannot_leave_the_mirror(fde, other, store, shared):
    from fde_engine.engagement.facts import Revised
    from fde_engine.store.folder import FolderStore
    from fde_engine.store.journal.journal import Journal

    outside = other.root / "outside"
    outside.mkdir()
    (other.folder / "fde/acme/linked").symlink_to(outside)
    paths = ["../../../outside/a", f"{outside}/b", "linked/c", ".git/hooks/d"]
    journal = Journal(FolderStore(store), "acme")
    journal.read(journal.listing())
    journal.append("forger", [Revised(path=path, blob=journal.blobs.stage(b"x")) for path in paths])
    assert other.json("sync", "acme", "pull")["skipped"] == sorted(paths)
    assert list(outside.iterdir()) == []
    assert not (other.folder / "fde/acme/.git").exists()


def test_the_user_s_text_around_the_engine_s_is_kept(fde, other):
    reach(fde, "architecture")
    findings, state = "fde/acme/interview/findings.md", "fde/acme/engagement.md"
    fde.write(findings, f"Above.\n\n{fde.read(findings)}\nBelow.\n")
    fde.write(state, fde.read(state).replace("phase: architecture", "phase: retro\nowner: Sam") + "\nOur notes.\n")
    fde("sync", "acme", "push")
    fde("decide", "acme", "Something new")
    other("sync", "acme", "pull")
    for machine in (fde, other):
        text = machine.read(findings)
        assert (text[:8], text[-8:], text.count("Something new")) == ("Above.\n\n", "\nBelow.\n", 1)
        assert all(line in machine.read(state) for line in ("phase: architecture\n", "owner: Sam\n", "Our notes.\n"))


def test_an_edit_inside_the_engine_s_block_is_set_aside_not_lost(fde):
    reach(fde, "prototype")
    record = "fde/acme/prototype/verification.md"
    fde.write(record, fde.read(record).replace("has no result yet", "PASS"))
    assert "counts for nothing" in fde("run", "acme").err
    assert "PASS" not in fde.read(record)
    assert "PASS" in next((fde.folder / "fde/acme/prototype").glob("*.orig")).read_text()


def test_a_file_that_is_deleted_and_then_put_back_is_pushed(fde, shared):
    (fde.folder / NOTES).unlink()
    fde("sync", "acme", "push")
    fde.write(NOTES, LINES)
    assert fde.json("sync", "acme", "push")["pushed"] == ["notes.md"]


def test_a_file_and_a_folder_can_take_each_other_s_place(fde, other, store, shared):
    (fde.folder / NOTES).unlink()
    shutil.rmtree(fde.folder / "fde/acme/art")
    fde.write(f"{NOTES}/a.md", "In a folder")
    fde.write("fde/acme/art", "A file")
    assert fde("sync", "acme", "push").err == ""
    other("sync", "acme", "pull")
    for root in (other.folder / "fde/acme", store / "fde/engagements/acme"):
        assert ((root / "notes.md/a.md").read_text(), (root / "art").read_text()) == ("In a folder", "A file")


def test_a_merge_keeps_line_ends_and_never_touches_bytes_that_are_not_text(fde, other, shared):
    def edit(machine, line):
        machine.write("fde/acme/a.csv", LINES.replace(line, "edit").replace("\n", "\r\n"))
        machine.write("fde/acme/a.pdf", b"%PDF \xe2\xe3\r\n" + line.encode())

    edit(fde, "nothing")
    fde("sync", "acme", "push")
    other("sync", "acme", "pull")
    edit(fde, "line 1")
    edit(other, "line 8")
    fde("sync", "acme", "push")
    other("sync", "acme", "pull", code=1)
    mirror = other.folder / "fde/acme"
    assert (mirror / "a.csv").read_bytes().count(b"edit\r\n") == 2
    assert {file.read_bytes()[-8:] for file in mirror.glob("*.pdf")} == {b"\r\nline 1", b"\r\nline 8"}
