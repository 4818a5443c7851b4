"""Conflicts that git or a sync client made: markers in a document, and conflicted copies beside one."""

import shutil

import pytest

from tests.acme import ARCHITECTURE, codes, put, reach

MARKED = ARCHITECTURE.replace("a local file\n", "a local file\n<<<<<<< HEAD\nOurs\n=======\nTheirs\n>>>>>>> main\n")
COPY = "architecture (Bo's conflicted copy 2026-03-07).md"


@pytest.fixture(params=["store", "mirror"])
def place(request, ada, views):
    """The folder in which the conflict appears."""
    reach(ada, "plan")
    return views if request.param == "store" else ada.folder / "fde/acme"


def pushed_codes(machine):
    machine("sync", "acme", "push", code=None)
    return codes(machine)


def test_markers_block_until_they_are_resolved_in_the_store_even_to_a_known_version(ada, views, place):
    (place / "architecture.md").write_text(MARKED)
    assert pushed_codes(ada)[0] == "conflict"
    assert ada.json("sync", "acme", "pull", code=1)["conflicts"] == ["architecture.md"]
    (views / "architecture.md").write_text(ARCHITECTURE)
    assert not {"conflict", "approval-stale"} & set(codes(ada))
    ada("sync", "acme", "pull")
    assert ada.read("fde/acme/architecture.md") == ARCHITECTURE


def test_markers_that_only_a_read_has_met_can_be_resolved(ada, views):
    reach(ada, "plan")
    for text, blocked in ((MARKED, True), (ARCHITECTURE, False)):
        (views / "architecture.md").write_text(text)
        assert ("conflict" in codes(ada)) is blocked


def test_a_view_that_never_showed_the_conflict_does_not_resolve_it(ada, views):
    reach(ada, "plan")
    state_file = (views / "engagement.md").read_text()
    put(ada, "architecture", MARKED)
    ada("sync", "acme", "push", code=1)
    (views / "engagement.md").write_text(state_file)
    (views / "architecture.md").write_text(ARCHITECTURE)
    ada("decide", "acme", "Anything")
    assert (views / "architecture.md").read_text() == MARKED


def test_markers_in_the_engine_s_part_are_settled_by_the_journal(ada, place):
    true = (place / "engagement.md").read_text()
    last = next(line for line in true.splitlines(keepends=True) if line.startswith("  - plan"))
    (place / "engagement.md").write_text(true.replace(last, f"<<<<<<< HEAD\n{last}=======\n{last}>>>>>>> main\n"))
    assert "conflict" not in pushed_codes(ada)
    ada("sync", "acme", "pull")
    assert (place / "engagement.md").read_text() == true


def test_a_file_that_is_no_document_may_quote_markers_and_a_source_may_be_a_copy(ada):
    ada("init", "acme", "--from", ada.write("notes (conflicted copy).txt", MARKED))
    ada.write("fde/acme/about-git.md", MARKED)
    assert "conflict" not in pushed_codes(ada)


def test_a_copy_with_unseen_text_blocks_until_it_is_deleted(ada, bo, views, place):
    (place / COPY).write_text(ARCHITECTURE + "\nBo's thought.\n")
    assert COPY in ada("status", "acme").all
    assert pushed_codes(ada)[0] == "conflict"
    assert bo.json("sync", "acme", "pull", code=1)["conflicts"] == [COPY]
    assert "Bo's thought" in bo.read(f"fde/acme/{COPY}")
    (place / COPY).unlink()
    assert "conflict" not in pushed_codes(ada)
    assert not (views / COPY).exists()


def test_a_copy_of_what_the_journal_has_seen_is_ignored(ada, bo, place):
    copies = []
    for path in ("architecture.md", "engagement.md", "interview/findings.md", "intake/originals/idea.txt"):
        file = place / path
        copies.append(shutil.copy(file, file.with_stem(f"{file.stem}.sync-conflict-20260307-101112-ABCDEFG")))
    (place / COPY).write_text(ARCHITECTURE[:-9])
    ada("decide", "acme", "The copies are now out of date")
    assert "conflict" not in pushed_codes(ada)
    assert "conflict" not in bo("sync", "acme", "pull").all
    assert all(copy.exists() for copy in copies)


def test_stray_copies_among_events_cards_and_packs_are_ignored(ada, store):
    reach(ada, "plan")
    before = ada("status", "acme").all + ada("list").all
    pack = store / "fde/journals/acme/events/pack1-0-16-0123456789abcdef.json"
    for file in [pack, *store.glob("fde/journals/acme/*/*"), *store.glob("fde/index/*")]:
        file.with_stem(f"{file.stem} (conflicted copy 2026-03-07 101112)").write_text("rot")
    assert ada("status", "acme").all + ada("list").all == before
    assert {finding["status"] for finding in ada.json("doctor", "acme")["findings"]} == {"ok"}
