import shutil

import pytest

from fde_engine.engagement.facts import Decided
from fde_engine.errors import FdeError
from fde_engine.store.folder import FolderStore
from fde_engine.store.journal import journal
from tests.removal import leak
from tests.removal.leak import files_in, holding
from tests.web.served import Served

slow = pytest.mark.slow
TRACES = (*leak.ENDS, b"acme")


def traces(files, top):
    """The test's own folder is named after the test, so it is no trace."""
    return holding({path.replace(str(top), ""): data for path, data in files.items()}, TRACES)


def test_an_archived_engagement_leaves_the_list_and_comes_back(fde):
    fde("init", "acme")
    fde("archive", "acme")
    fde("archive", "acme")
    assert fde.json("list") == []
    assert [(card["slug"], card["archived"]) for card in fde.json("list", "--archived")] == [("acme", True)]
    fde("archive", "acme", "--undo")
    assert [card["archived"] for card in fde.json("list")] == [False]
    assert fde("log", "acme").out.count("archive") == 2


def test_it_shows_what_will_go_and_waits_for_a_yes(fde, store):
    leak.small(fde)
    before = files_in(store)
    error = fde.error("delete", "acme")
    assert error["code"] == "unconfirmed" and "3 events" in error["message"] and "the mirror" in error["message"]
    assert files_in(store) == before
    assert fde.error("delete", "nobody", "--yes")["code"] == "not-found"


@slow
def test_nothing_is_left_and_a_new_engagement_may_take_the_name(fde, other, stored, tmp_path):
    leak.everywhere(fde, other)
    assert "lessons" in fde("delete", "acme", "--yes").out
    assert not (fde.folder / "fde/acme").exists()
    assert traces(stored(), tmp_path) == []
    assert other.error("status", "acme")["code"] == "not-found"
    assert (other.folder / "fde/acme.deleted/plan.md").exists()
    for command in (("doctor", "acme"), ("sync", "acme", "push"), ("park", "acme")):
        other(*command, code=1)
    assert [path for path in traces(stored(), tmp_path) if "locks" not in path] == []
    assert holding(files_in(fde.home, other.home)) == []
    assert not list(other.home.glob(".local/share/fde-engine/machine/v1/acme-*"))

    fde("init", "acme", "--title", "Another")
    other("sync", "acme", "pull")
    assert other.json("status", "acme")["phase"] == "intake"
    assert holding(stored()) == []


@slow
def test_an_old_mirror_and_cache_stay_out_of_a_namesake(fde, other, stored):
    leak.small(fde)
    other("sync", "acme", "pull")
    fde("delete", "acme", "--yes")
    fde("init", "acme")
    assert "acme.deleted" in other("park", "acme", "--next", "Begin.").err
    assert holding(stored() | files_in(other.home)) == []


@slow
def test_a_listing_that_lags_does_not_bring_it_back(fde, other, account):
    leak.small(fde)
    other("status", "acme")
    account.files.freeze_listings()
    fde("delete", "acme", "--yes")
    assert other.error("decide", "acme", "Too late.")["code"] == "not-found"
    fde("init", "acme")
    other("decide", "acme", "Begin.")
    assert len(other.json("log", "acme")) == 2
    assert holding({path: account.files.get(path) for path in account.files.paths()} | files_in(other.home)) == []


@slow
def test_an_engagement_with_a_longer_name_loses_nothing(fde, store):
    for slug in ("acme", "acme-brief"):
        fde("init", slug, "--idea", "Count.")
        fde("delegate", slug, "--to", "bo")
        fde("park", slug, "--next", "Go on.")
    theirs = {path: data for path, data in files_in(store).items() if "acme-brief" in path and ".locks" not in path}
    (own_ticket,) = [path for path in theirs if "/task/" in path and "acme-brief-brief" not in path]
    del theirs[own_ticket]
    fde("delete", "acme", "--yes")
    assert {path: data for path, data in files_in(store).items() if "acme" in path and ".locks" not in path} == theirs


def test_edits_that_were_never_pushed_are_set_aside(fde):
    fde("init", "acme")
    fde.write("fde/acme/notes.md", "Mine.")
    fde("delete", "acme", "--yes")
    assert fde.read("fde/acme.deleted/notes.md") == "Mine."


def test_a_store_whose_disk_has_gone_is_not_taken_for_a_deletion(fde, store):
    fde("init", "acme")
    shutil.rmtree(store)
    fde("decide", "acme", "x", code=1)
    assert (fde.folder / "fde/acme/engagement.md").exists()


def test_a_writer_who_read_the_journal_long_ago_does_not_bring_it_back(fde, store, monkeypatch):
    fde("init", "acme")
    held = journal.Journal(FolderStore(store), "acme")
    held.read(held.listing())
    fde("delete", "acme", "--yes")
    monkeypatch.setattr(journal, "FRESH_SECONDS", 0)
    with pytest.raises(FdeError, match="deleted"):
        held.append("bo", [Decided(text="Too late.")])
    assert not (store / "fde/journals/acme").exists()


@slow
@pytest.mark.parametrize("command", ["run", "work"])
def test_a_worker_that_is_still_going_does_not_bring_it_back(fde, other, stored, tmp_path, command):
    fde("init", "acme", "--idea", f"Log in with {leak.SECRET}.")
    if command == "work":
        fde("delegate", "acme", "--to", "bo")
    with leak.while_working(other, *(("run", "acme") if command == "run" else ("work", "--once"))):
        fde("delete", "acme", "--yes")
    assert [path for path in traces(stored(), tmp_path) if "locks" not in path] == []
    other("list")
    assert holding(files_in(other.home)) == []


@slow
def test_a_server_that_is_still_going_shows_neither_a_removed_text_nor_a_deleted_engagement(fde, other, store):
    fde("init", "acme", "--title", "Kestrel7 Orders")
    with Served(other) as served:
        url = fde.json("invite", "acme", "--name", "The client", "--url", served.url)["url"]
        assert "Kestrel7" in served.http.get(url).text
        leak.redact(fde, "Kestrel7")
        assert "REDACTED Orders" in served.http.get(url).text
        fde("delete", "acme", "--yes")
        assert served.http.get(url).status_code == 404
    assert [path for path in files_in(store) if "acme" in path] == []
