"""A view that is half written never becomes the truth, and one that looked like an edit heals."""

import pytest

from tests.acme import ARCHITECTURE, codes, put, reach

WHOLE = ARCHITECTURE.encode()
AT_A_LINE_END = WHOLE[: WHOLE.index(b"### X1")]
FRAGMENTS = {
    "empty": b"",
    "blank": b" \r\n\n",
    "a byte order mark": b"\xef\xbb\xbf",
    "NULs": b"\0" * len(WHOLE),
    "in a line": WHOLE[:-9],
    "unfilled": AT_A_LINE_END.ljust(len(WHOLE), b"\0"),
}


def events(store):
    return len(list((store / "fde/journals/acme/events").iterdir()))


def assert_whole_and_approved(machine, views, text=WHOLE):
    machine("sync", "acme", "pull")
    assert (views / "architecture.md").read_bytes() == machine.read("fde/acme/architecture.md").encode() == text
    assert ("approval-stale" in codes(machine)) is (text != WHOLE)


def test_a_fragment_is_never_imported(ada, store, views):
    reach(ada, "plan")
    before = events(store)
    for name, fragment in FRAGMENTS.items():
        (views / "architecture.md").write_bytes(fragment)
        assert "empty or cut short" in ada("status", "acme").err, name
        assert_whole_and_approved(ada, views)
    assert events(store) == before


@pytest.mark.parametrize("path", ["engagement.md", "interview/findings.md"])
@pytest.mark.parametrize("is_stale", [False, True])
def test_a_file_of_the_engine_s_may_be_cut_anywhere(ada, store, views, path, is_stale):
    reach(ada, "architecture")
    whole = (views / path).read_bytes()
    if is_stale:
        ada("decide", "acme", "Something newer")
    present, before = (views / path).read_bytes(), events(store)
    marker = whole.index(b"<!-- fde-engine:begin")
    for length in (0, 2, 4, 60, marker, marker + 9, whole.index(b"\n", marker) + 1, len(whole) - 5, len(whole) - 1):
        (views / path).write_bytes(whole[:length])
        ada("sync", "acme", "pull")
        assert ((views / path).read_bytes(), events(store)) == (present, before), length


@pytest.mark.parametrize("whole", [b"One line\nand another\n", b"\x89PNG\r\n\0\0 and so on"])
def test_any_other_file_is_protected_too(ada, views, whole):
    ada("init", "acme")
    file = ada.write("fde/acme/file", whole)
    ada("sync", "acme", "push")
    (views / "arriving.txt").touch()
    for fragment in (b"", whole[:6], b"\0" * len(whole)):
        (views / "file").write_bytes(fragment)
        assert "arriving.txt" not in ada.json("sync", "acme", "pull")["pulled"]
        assert file.read_bytes() == (views / "file").read_bytes() == whole
    assert (views / "arriving.txt").exists()


def test_a_new_text_that_is_still_being_filled_in_is_left_alone(ada, views):
    reach(ada, "plan")
    arriving = b"# A new text\n".ljust(400, b"\0")
    (views / "architecture.md").write_bytes(arriving)
    assert "half written" in ada("decide", "acme", "Anything").err
    assert (views / "architecture.md").read_bytes() == arriving
    assert "approval-stale" not in codes(ada)


def test_a_cut_at_a_line_end_is_an_edit_until_the_whole_text_comes_back(ada, views):
    reach(ada, "plan")
    for cut in (AT_A_LINE_END, WHOLE[: WHOLE.index(b"## Tenancy")]):
        (views / "architecture.md").write_bytes(cut)
        assert_whole_and_approved(ada, views, cut)
    (views / "architecture.md").write_bytes(WHOLE)
    assert_whole_and_approved(ada, views)
    (views / "architecture.md").write_bytes(AT_A_LINE_END)
    assert_whole_and_approved(ada, views)


def test_healing_keeps_an_edit_that_was_made_on_the_cut_text(ada, views):
    reach(ada, "plan")
    (views / "architecture.md").write_bytes(AT_A_LINE_END)
    ada("sync", "acme", "pull")
    put(ada, "architecture", AT_A_LINE_END.replace(b"an order", b"a call"))
    ada("sync", "acme", "push")
    (views / "architecture.md").write_bytes(WHOLE)
    assert_whole_and_approved(ada, views, WHOLE.replace(b"an order", b"a call"))


def test_half_a_view_that_arrives_before_its_event_gives_way_to_it(ada, bo, store, views, tmp_path):
    reach(ada, "plan")
    before = set((store / "fde/journals/acme/events").iterdir())
    state_file = (views / "engagement.md").read_bytes()
    newer = WHOLE.replace(b"an order", b"a call")
    put(ada, "architecture", newer)
    ada("sync", "acme", "push")
    (event,) = set((store / "fde/journals/acme/events").iterdir()) - before
    event.rename(tmp_path / "late")
    (views / "engagement.md").write_bytes(state_file)
    (views / "architecture.md").write_bytes(newer[:-30])
    bo("status", "acme")
    (tmp_path / "late").rename(event)
    assert_whole_and_approved(bo, views, newer)


def test_copy_does_not_take_the_other_store_s_old_view_for_a_healing(ada, views):
    reach(ada, "plan")
    ada("copy", "acme", "--to", "second")
    (views / "architecture.md").write_bytes(AT_A_LINE_END)
    ada("copy", "acme", "--to", "second")
    assert ada.read("second/fde/engagements/acme/architecture.md").encode() == AT_A_LINE_END
