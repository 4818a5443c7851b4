import os
import shutil

import pytest

from tests.acme import BRIEF, RETRO, put, reach


def bundles(fde, store):
    saved = [entry["fact"]["bundle"] for entry in fde.json("log", "acme") if entry["kind"] == "code-saved"]
    return [store / "fde/journals/acme/blobs" / blob for blob in saved if blob]


@pytest.mark.slow
def test_park_saves_notes_edits_and_commits_and_names_what_it_could_not(fde, other, store):
    reach(fde, "prototype")
    fde.commit(big=os.urandom(200_000))
    fde("park", "acme")
    commit = fde.commit(spike="good")
    fde.write("draft.py", "unfinished")
    fde.write("fde/acme/notes.md", "From the mirror")
    out = fde("park", "acme", "--next", "Run the checks", "--question", "Which till?").out
    assert "Uncommitted, so not saved: draft.py" in out
    first, second = (bundle.stat().st_size for bundle in bundles(fde, store))
    assert first > 200_000 > 2_000 > second
    fde("park", "acme")
    shutil.rmtree(fde.root)

    brief = other("resume", "acme", "--checkout", "shop").out
    assert all(part in brief for part in ("Next: Run the checks", "Open question: Which till?", "draft.py"))
    assert other.git("rev-parse", "HEAD", cwd=other.folder / "shop") == commit
    assert (other.read("shop/spike"), other.read("shop/fde/acme/notes.md")) == ("good", "From the mirror")
    other("trust", "acme", "--yes")
    assert "Which till?" in other.json("next", "acme")["instructions"]


def test_a_park_with_no_words_keeps_the_notes_and_forgets_what_is_now_committed(fde):
    reach(fde, "prototype")
    fde.commit(spike="good")
    fde.write("draft.py", "unfinished")
    fde("park", "acme", "--next", "Run the checks")
    fde.commit(**{"draft.py": "finished"})
    parked = fde.json("park", "acme")
    assert (parked["next_actions"], parked["uncommitted"]) == (["Run the checks"], [])


def test_names_that_are_not_utf_8_stop_nothing_and_reach_no_output(fde, store):
    name = os.fsdecode(b"caf\xe9.txt")
    reach(fde, "prototype")
    fde.commit(**{"spike": "good", f"committed-{name}": "x"})
    fde.write(name, "x")
    fde.write(f"fde/acme/{name}", "x")
    (store / "fde/engagements/acme" / name).write_text("x")
    assert fde.json("park", "acme", "--next", "Kept")["uncommitted"] == ["caf\ufffd.txt"]
    assert fde.json("sync", "acme", "push")["skipped"] == ["caf\ufffd.txt"]
    assert "nothing new to save" in fde("context", "--park").all
    for arguments in (("sync", "acme", "pull"), ("verify", "acme"), ("resume", "acme"), ("doctor", "acme")):
        assert "\\udce9" not in fde(*arguments, "--json", code=None).out
    assert "Next: Kept" in fde("resume", "acme").out


@pytest.mark.parametrize("variable", ["FDE_AGENT", "FDE_MODEL"])
def test_a_variable_that_is_not_utf_8_is_recorded_with_a_replacement(fde, variable):
    fde("init", "acme")
    fde.json("park", "acme", "--next", "Kept", **{variable: os.fsdecode(b"Ren\xe9")})
    assert "Next: Kept" in fde("resume", "acme").out


def test_park_fails_loudly_when_it_saved_nothing(fde):
    reach(fde, "prototype")
    assert fde.error("park", "acme")["code"] == "nothing-saved"
    fde.git("init", "--quiet")
    fde.write("app.py", "never committed")
    assert "app.py" in fde.error("park", "acme", "--next", "Commit it")["message"]
    assert "Commit it" in fde("resume", "acme").out


def test_park_before_there_is_code_does_not_upload_the_repo_that_the_user_stands_in(fde, store):
    fde.commit(diary="private")
    fde("init", "acme")
    put(fde, "brief", BRIEF)
    assert fde.json("park", "acme")["pushed"] == ["intake/brief.md"]
    assert bundles(fde, store) == []


@pytest.mark.slow
def test_a_bundle_that_does_not_read_back_counts_as_not_saved(fde, account):
    reach(fde, "prototype")
    fde.commit(spike="good")

    def spoil(path):
        account.files.after_write = lambda path: None
        account.put(path, b"spoilt")

    account.files.after_write = spoil
    assert "does not give the same bytes back" in fde.error("park", "acme")["message"]
    assert "integration head" not in fde("log", "acme").out


def test_a_large_repo_names_a_remote_and_only_later_commits_go_to_the_store(fde, other, store):
    reach(fde, "prototype")
    fde.commit(big=os.urandom(200_000))
    remote = fde.root.parent / "remote.git"
    fde.git("init", "--quiet", "--bare", str(remote))
    fde.git("remote", "add", "origin", str(remote))
    assert fde.error("park", "acme", "--remote", "origin")["code"] == "nothing-saved"
    fde.git("push", "--quiet", "origin", "trunk")
    commit = fde.commit(spike="good")
    fde("park", "acme", "--remote", "origin")
    assert [bundle.stat().st_size < 2_000 for bundle in bundles(fde, store)] == [True]
    assert fde.git("rev-parse", "trunk", cwd=remote) != commit
    shutil.rmtree(fde.root)
    other("resume", "acme", "--checkout", "shop")
    assert other.git("rev-parse", "HEAD", cwd=other.folder / "shop") == commit


def test_the_code_is_never_merged_into_an_unrelated_repo_or_over_a_file(fde, other):
    reach(fde, "build")
    head = other.commit(diary="private")
    assert other.error("resume", "acme", "--checkout", ".")["code"] == "unrelated-repo"
    other("run", "acme")
    assert (other.git("rev-parse", "HEAD"), other.read("acme/spike")) == (head, "good")
    other.write("shop/spike", "mine")
    assert other.error("resume", "acme", "--checkout", "shop")["code"] == "cannot-land"
    assert other.read("shop/spike") == "mine"


def test_history_that_the_user_rewrote_is_taken_as_it_is(fde, other):
    reach(fde, "build")
    fde.git("commit", "--quiet", "--amend", "-m", "Better words")
    fde("park", "acme")
    assert fde.git("rev-list", "--count", "HEAD") == "1"
    other("resume", "acme", "--checkout", "shop")
    assert other.git("log", "--format=%s", cwd=other.folder / "shop") == "Better words"


def test_code_whose_bundle_was_lost_can_be_saved_again(fde, other, store):
    reach(fde, "build")
    bundles(fde, store)[0].unlink()
    assert "bundle of the code" in fde("doctor", code=1).out
    fde("doctor", "acme", "--accept-loss")
    fde("park", "acme")
    other("resume", "acme", "--checkout", "shop")
    assert other.read("shop/spike") == "good"


def test_a_remote_that_is_gone_gives_way_to_a_later_one(fde, other):
    reach(fde, "prototype")
    fde.commit(spike="good")
    for name in ("first.git", "second.git"):
        fde.git("clone", "--quiet", "--bare", ".", str(fde.root / name))
        fde("park", "acme", "--remote", fde.root / name)
    shutil.rmtree(fde.root / "first.git")
    other("resume", "acme", "--checkout", "shop")
    assert other.read("shop/spike") == "good"


def test_a_repo_that_is_behind_does_not_pass_a_gate_on_its_old_code(fde, other):
    reach(fde, "build")
    fde.commit(m1="good", m2="good")
    fde("verify", "acme")
    other("resume", "acme", "--checkout", ".")
    other.commit(m1="bad")
    other("park", "acme")
    assert fde.error("phase", "acme", "retro")["blockers"][0]["code"] == "outdated"


def test_a_gate_passed_on_reverted_code_saves_that_code(fde, other):
    reach(fde, "build")
    fde.commit(m1="good", m2="good")
    fde("verify", "acme")
    fde.commit(m1="bad")
    fde("park", "acme")
    fde.commit(m1="good")
    fde("phase", "acme", "retro")
    other("resume", "acme", "--checkout", ".")
    assert other.read("m1") == "good"


@pytest.mark.parametrize("commits_again", [False, True])
@pytest.mark.slow
def test_a_committed_mirror_does_not_stand_in_the_way_of_the_code(fde, other, commits_again):
    def commit_all(machine, decision):
        machine("decide", "acme", decision)
        machine.git("add", "--all", "--force")
        machine.git("commit", "--quiet", "-m", "Everything")

    reach(fde, "build")
    commit_all(fde, "First")
    fde("park", "acme")
    other("resume", "acme", "--checkout", ".")
    other.write("m1", "good")
    commit_all(other, "Second")
    other("park", "acme")
    commit_all(fde, "Third") if commits_again else fde("decide", "acme", "Third")
    fde.write("fde/acme/retro.md", "A draft.")
    assert "lacks the newest code" in fde("resume", "acme").out
    assert "lacks the newest code" not in fde("resume", "acme", "--checkout", ".").out
    assert (fde.read("m1"), fde.read("fde/acme/retro.md")) == ("good", "A draft.")
    assert all(word in fde.read("fde/acme/interview/findings.md") for word in ("First", "Second", "Third"))


def test_commands_run_beside_a_checkout_use_its_mirror(fde, other):
    reach(fde, "retro")
    assert other("resume", "acme", "--checkout", "shop").out.endswith("Continue from shop/.\n")
    other.write("shop/fde/acme/retro.md", RETRO)
    assert other.json("run", "acme")["state"] == "complete"
    assert not (other.folder / "fde").exists()
