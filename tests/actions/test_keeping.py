"""`copy` and `doctor`."""

import subprocess

import pytest

from tests.acme import BRIEF, reach


@pytest.mark.slow
def test_copy_is_whole_repeatable_and_works_both_ways(fde, other, account, store):
    fde.env["FDE_STORE"] = str(store)
    reach(fde, "build")
    assert fde.json("copy", "acme", "--to", "fulcra")["events"] > 10
    assert fde.json("copy", "acme", "--to", "fulcra")["events"] == 0
    assert other("log", "acme").out == fde("log", "acme").out
    assert account.get("fde/engagements/acme/intake/originals/idea.txt") == b"Count the shop's orders.\n"
    other("resume", "acme", "--checkout", "shop")
    assert other.read("shop/spike") == "good"
    assert fde.json("next", "acme", "--store", "fulcra")["kind"] == "milestone"

    other("decide", "acme", "Said on Fulcra")
    fde("decide", "acme", "Said in the folder")
    fde("copy", "acme", "--store", "fulcra", "--to", store)
    findings = (store / "fde/engagements/acme/interview/findings.md").read_text()
    assert all(text in findings for text in ("Said on Fulcra", "Said in the folder"))


def test_a_copy_that_was_cut_short_is_finished_by_repeating_it(fde, other, account, store):
    fde.env["FDE_STORE"] = str(store)
    reach(fde, "architecture")
    account.files.after_write = lambda path: "/events/" in path and account.faults.always(403, "POST")
    fde("copy", "acme", "--to", "fulcra", code=1)
    account.files.after_write = lambda path: None
    account.faults.clear()
    fde("copy", "acme", "--to", "fulcra")
    assert other("list").out == "acme\tarchitecture\tAcme Orders\n"


@pytest.mark.slow
def test_a_copy_that_was_left_behind_says_so_until_it_is_brought_up_to_date(fde):
    second = fde.root / "second"
    fde("init", "acme")
    fde("init", "acme", "--store", "unrelated")
    fde("copy", "acme", "--to", second)
    assert fde("status", "acme").err == ""
    fde("park", "acme", "--store", second, "--next", "Ask about refunds")
    for command in (("status", "acme"), ("decide", "acme", "Said in the old copy")):
        assert fde(*command).err.count(f"was last parked in {second}") == 1
    assert f"copy acme --store {second} --to {fde.store}" in fde("status", "acme").err
    assert [fde("status", "acme", "--store", store).err for store in (second, "unrelated")] == ["", ""]
    assert fde("copy", "acme", "--store", second, "--to", fde.store).err == ""
    assert fde("status", "acme").err == ""


def test_a_bare_repo_is_not_taken_for_a_folder_store(fde):
    repo = fde.root / "engagements.git"
    subprocess.run(["git", "init", "-q", "--bare", repo], check=True)
    fde("init", "acme")
    assert f"git+{repo.as_uri()}" in fde.error("copy", "acme", "--to", repo)["hint"]
    assert not (repo / "fde").exists()
    assert fde.json("copy", "acme", "--to", f"git+{repo.as_uri()}")["events"] > 0


def test_copy_never_mixes_two_engagements_of_one_name(fde):
    fde("init", "acme")
    fde("init", "acme", "--store", "second", "--title", "Another")
    assert fde.error("copy", "acme", "--to", "second")["code"] == "exists"
    fde("copy", "acme", "--to", fde.store, code=2)


def test_doctor_mends_views_the_index_and_a_blob_from_its_view(fde, store):
    reach(fde, "architecture")
    views = store / "fde/engagements/acme"
    findings = (views / "interview/findings.md").read_text()
    for file in (views / "interview/findings.md", views / "intake/originals/idea.txt", store / "fde/index/acme.json"):
        file.unlink()
    blob = next(file for file in (store / "fde/journals/acme/blobs").iterdir() if file.read_text() == BRIEF)
    blob.write_text("rot")
    assert [finding["status"] for finding in fde.json("doctor")["findings"]].count("mended") == 2
    assert ((views / "interview/findings.md").read_text(), blob.read_text()) == (findings, BRIEF)
    assert (views / "intake/originals/idea.txt").exists()
    assert {finding["status"] for finding in fde.json("doctor", "acme")["findings"]} == {"ok"}


@pytest.mark.slow
def test_doctor_restores_a_corrupt_event_from_a_machine_that_has_read_it(fde, other, account):
    reach(fde, "architecture")
    account.put(sorted(account.paths("fde/journals/acme/events"))[1], b"rot")
    assert "is corrupt" in other("doctor", code=1).out
    assert "Put back 1" in fde("doctor").out
    assert not other.json("status", "acme")["incomplete"]


def test_a_person_can_go_on_without_an_event_that_is_beyond_repair(fde, store):
    fde("init", "acme")
    for text in ("Lost", "Kept"):
        fde("decide", "acme", text)
    sorted((store / "fde/journals/acme/events").iterdir())[1].write_text("rot")
    fde("doctor", "acme", code=1)
    fde("doctor", "acme", "--accept-loss")
    fde("decide", "acme", "Onward")
    assert all(part in fde("resume", "acme").out for part in ("Kept", "Onward", "were lost"))


def test_a_loss_can_be_accepted_whatever_words_the_slug_holds(fde, store):
    fde("init", "renewer")
    for text in ("Lost", "Kept"):
        fde("decide", "renewer", text)
    sorted((store / "fde/journals/renewer/events").iterdir())[1].unlink()
    assert "--accept-loss" in fde("doctor", "renewer", code=1).out
    fde("doctor", "renewer", "--accept-loss")
    fde("decide", "renewer", "Onward")


@pytest.mark.slow
def test_doctor_names_a_missing_git_a_lapsed_login_and_a_store_that_is_down(fde, account):
    def problems(**env):
        return [f["subject"] for f in fde.json("doctor", code=1, **env)["findings"] if f["status"] == "problem"]

    assert problems(PATH="/nonexistent") == ["git"]
    account.auth.revoke()
    assert problems() == ["login"]
    account.down = True
    assert problems() == ["store"]


def test_every_way_of_naming_a_store_is_checked(fde):
    fde("init", "acme")
    (fde.home / ".config/fde-engine").mkdir(parents=True)
    (fde.home / ".config/fde-engine/config.toml").write_text('store = "gs://bucket"')
    refusals = [
        fde.error("init", "new", "--store", "gs://bucket"),
        fde.error("init", "new", FDE_STORE="gs://bucket"),
        fde.error("init", "new", FDE_STORE=None),
        fde.error("copy", "acme", "--to", "fulcr"),
    ]
    assert {refusal["code"] for refusal in refusals} == {"bad-setting"}
    assert [path.name for path in fde.folder.iterdir()] == ["fde"]
