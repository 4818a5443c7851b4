"""Whole commands on a Fulcra account, which here is the stand-in."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import acme
from tests.acme import BRIEF, calls, put, reach, worker
from tests.histories import lengthen
from tests.machine import Machine

VIEWS = "fde/engagements/acme"
LINES = "".join(f"line {n}\n\n" for n in range(10))


@pytest.mark.slow
def test_a_second_machine_takes_over_in_mid_build_after_the_first_one_s_disk_is_gone(fde, other, account):
    reach(fde, "build")
    fde("run", "acme", "--worker", worker(fde, M2="exit 75"))
    token = json.loads((fde.home / ".config/fulcra/credentials.json").read_text())["access_token"]
    assert token not in acme.prompt(fde, "M1:1")
    shutil.rmtree(fde.root)

    assert "M1 (Take orders) passed" in other("resume", "acme", "--checkout", "shop").out
    shop = other.folder / "shop"
    assert (shop / "fde/acme/plan.md").read_text() == acme.PLAN
    assert other.json("run", "acme", "--worker", worker(other), cwd=shop)["next"]["kind"] == "trust"
    other("trust", "acme", "--yes")
    assert other.json("run", "acme", "--worker", worker(other), cwd=shop)["state"] == "complete"
    assert calls(other) == ["M2:1", "retro:1"]
    assert other.git("ls-files", cwd=shop).split() == ["m1", "m2", "spike"]
    assert not account.leaked_token
    assert not any(token.encode() in account.get(path) for path in account.paths("fde"))


@pytest.mark.slow
def test_eight_writers_with_stale_listings_and_faults_lose_nothing_and_agree(fde, account, tmp_path):
    fde("init", "acme")
    fde.write("fde/acme/notes.md", LINES)
    fde("sync", "acme", "push")
    machines = [Machine(tmp_path, "fulcra", f"writer{n}").sign_in(account) for n in range(8)]

    def edit(n, machine):
        machine.write("fde/acme/notes.md", machine.read("fde/acme/notes.md").replace(f"line {n}", f"edit {n}"))
        steps = {f"edit {n}": ("sync", "acme", "push")} | {
            f"said {n}.{t}": ("decide", "acme", f"said {n}.{t}") for t in "ab"
        }
        return [text for text, arguments in steps.items() if machine(*arguments, code=None).code == 0]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda machine: machine("sync", "acme", "pull"), machines))
        account.files.listing_lag = 3
        account.faults.at_random(0.06, seed=7)
        acknowledged = [text for texts in pool.map(edit, range(8), machines) for text in texts]
    account.faults.clear()
    account.files.listing_lag = 0
    assert len(acknowledged) > 20
    fde("doctor")
    logs = {machine("log", "acme").out for machine in (fde, *machines)}
    assert len(logs) == 1
    notes = account.get(f"{VIEWS}/notes.md").decode()
    assert [text for text in acknowledged if text not in notes + min(logs)] == []
    assert all(min(logs).count(text) == 1 for text in acknowledged if text.startswith("said"))


@pytest.mark.slow
def test_a_writer_sees_what_a_stale_listing_hides(fde, other, account):
    account.files.freeze_listings()
    reach(fde, "architecture")
    assert other.error("init", "acme")["code"] == "exists"
    assert other("log", "acme").out == fde("log", "acme").out
    assert "outside" not in other("log", "acme").out


def blind(account, action):
    """Let `action` write, then hide every sign of it, as if the next writer had read just before."""
    before = {path: account.get(path) for path in account.paths(VIEWS)}
    account.files.freeze_listings()
    action()
    for path in account.paths(VIEWS):
        account.put(path, before[path]) if path in before else account.remove(path)


@pytest.mark.slow
def test_identical_concurrent_moves_agree(fde, other, account):
    fde("init", "acme")
    put(fde, "brief", BRIEF)
    fde("sync", "acme", "push")
    blind(account, lambda: fde("phase", "acme", "interview"))
    other("phase", "acme", "interview")
    account.files.release_listings()
    status = fde.json("status", "acme")
    assert (status["contested"], len(status["phase_history"])) == (False, 2)
    assert "conflict" not in acme.codes(fde)


@pytest.mark.slow
def test_moves_that_disagree_stop_moves_and_dispatch_until_they_are_settled(fde, other, account):
    reach(fde, "architecture")
    blind(account, lambda: fde("phase", "acme", "intake"))
    other("stop", "acme", "--reason", "No market")
    account.files.release_listings()
    assert [machine.json("status", "acme")["contested"] for machine in (fde, other)] == [True, True]
    assert fde.json("run", "acme", "--worker", worker(fde))["next"]["kind"] == "settle"
    assert fde.error("phase", "acme", "intake")["code"] == "contested"
    assert fde.error("phase", "acme", "build", "--reason", "Skip ahead")["code"] == "invalid-transition"
    fde("decide", "acme", "Facts still apply")
    fde("phase", "acme", "architecture", "--reason", "We carry on")
    status = other.json("status", "acme")
    assert (status["contested"], status["phase"], calls(fde)) == (False, "architecture", [])


@pytest.mark.parametrize(("theirs", "conflict"), [("line 8", False), ("line 1", True)])
@pytest.mark.slow
def test_sibling_revisions_merge_or_are_both_kept(fde, other, account, theirs, conflict):
    fde("init", "acme")
    fde.write("fde/acme/notes.md", LINES)
    fde("sync", "acme", "push")
    other("sync", "acme", "pull")
    fde.write("fde/acme/notes.md", LINES.replace("line 1", "ada's"))
    other.write("fde/acme/notes.md", LINES.replace(theirs, "bo's"))
    blind(account, lambda: fde("sync", "acme", "push"))
    other("sync", "acme", "push")
    account.files.release_listings()
    assert ("conflict" in acme.codes(other)) is conflict
    fde("sync", "acme", "pull", code=int(conflict))
    assert all(text in fde.read("fde/acme/notes.md") for text in ("ada's", "bo's"))


@pytest.mark.slow
def test_work_accepted_on_two_machines_at_once_is_merged_and_verified_again(fde, other, account):
    reach(fde, "build", plan=acme.PLAN.replace("- After: M1\n", ""))
    other("resume", "acme", "--checkout", ".")
    other("trust", "acme", "--yes")
    fde.commit(m1="good")
    other.commit(m2="good")
    blind(account, lambda: fde("verify", "acme", "M1"))
    other("verify", "acme", "M2")
    account.files.release_listings()
    assert [acme.statuses(fde)[id] for id in ("M1", "M2")] == ["outdated", "outdated"]
    assert fde.json("run", "acme")["phase"] == "retro"
    assert (fde.read("m1"), fde.read("m2")) == ("good", "good")


@pytest.mark.parametrize(("fault", "path"), [(500, "download"), (404, "download"), (403, "file"), (500, "file")])
@pytest.mark.slow
def test_a_failed_read_is_never_no_engagement_and_init_never_overwrites(fde, other, account, fault, path):
    fde("init", "acme", "--title", "The first")
    before = account.paths("fde")
    account.faults.always(fault, "GET", path)
    assert {other.error(*command)["code"] for command in (("status", "acme"), ("init", "acme"))} == {"unreachable"}
    assert account.paths("fde") == before


def test_a_push_that_fails_part_way_leaves_nothing_of_itself(fde, other, account):
    fde("init", "acme")
    for n in range(5):
        fde.write(f"fde/acme/{n}.md", f"file {n}")
    account.files.after_write = lambda path: account.faults.always(403, "POST")
    fde("sync", "acme", "push", code=1)
    account.files.after_write = lambda path: None
    account.faults.clear()
    assert other.json("sync", "acme", "pull")["pulled"] == ["engagement.md"]
    assert len(fde.json("sync", "acme", "push")["pushed"]) == 5


@pytest.mark.slow
def test_when_fulcra_is_down_reads_come_from_the_cache_marked_and_decisions_are_refused(fde, other, account):
    reach(fde, "architecture")
    account.down = True
    status = fde.json("status", "acme")
    assert (status["phase"], status["cached"], status["incomplete"]) == ("architecture", True, False)
    assert "from this machine's cache" in fde("resume", "acme").out
    assert fde.error("phase", "acme", "intake")["code"] == "unreachable"
    assert other.error("status", "acme")["code"] == "unreachable"


def test_the_cache_does_not_bring_back_an_engagement_that_was_deleted(fde, account):
    reach(fde, "interview")
    for path in account.paths("fde"):
        account.remove(path)
    assert fde.error("status", "acme")["code"] == "not-found"


@pytest.mark.slow
def test_fulcra_is_the_default_once_signed_in_and_what_is_left_behind_is_named(fde, account):
    credentials = fde.home / ".config/fulcra/credentials.json"
    saved = credentials.rename(fde.home / "saved.json")
    assert "fulcra auth login" in fde.error("list")["hint"]
    fde("init", "acme", FDE_STORE=None)
    saved.rename(credentials)
    assert "Left behind in the local folder: acme" in fde("list", FDE_STORE=None).err
    assert "Left behind" in fde.error("status", "acme", FDE_STORE=None)["hint"]
    account.down = True
    assert fde.error("status", "acme", FDE_STORE=None)["code"] == "unreachable"


def round_trips(account, action):
    account.latency, start = 0.4, len(account.log)
    action()
    account.latency = 0
    return account.round_trips(start)


@pytest.mark.slow
def test_with_a_warm_cache_status_and_resume_wait_for_one_round_trip_and_one_more_for_the_bus(fde, account):
    reach(fde, "prototype")
    assert [round_trips(account, lambda c=command: fde(c, "acme")) for command in ("status", "resume")] == [1, 2]


@pytest.mark.slow
def test_a_cold_resume_of_a_thousand_events_waits_for_at_most_15_round_trips(fde, other, account, tmp_path):
    store = tmp_path / "store"
    local = Machine(fde.root, store, "local")
    reach(local, "architecture")
    lengthen(store, "acme", 1006)
    for file in (store / "fde").rglob("[!.]*"):
        if file.is_file() and ".locks" not in file.parts:
            account.put(str(file.relative_to(store)), file.read_bytes())
    account.files.redirect_downloads = False
    fde("decide", "acme", "This write packs the journal")
    account.files.redirect_downloads = True
    assert round_trips(account, lambda: other("resume", "acme")) <= 15
    assert other("log", "acme").out == fde("log", "acme").out


@pytest.mark.slow
def test_list_makes_three_requests_with_a_warm_cache(fde, account):
    for n in range(20):
        account.put(f"fde/engagements/e{n}/engagement.md", b"---\nphase: plan\n---\n")
    assert len(fde.json("list")) == 20
    start = len(account.log)
    assert len(fde.json("list")) == 20
    assert len(account.log) - start == 3
