import base64
import html
import json
import os
import shutil
from urllib.parse import quote

import pytest

from tests import acme
from tests.compatibility.test_first_release import COMMANDS, released
from tests.intake.files import png
from tests.removal import leak
from tests.removal.leak import SECRET, files_in, holding, redact, standing

slow = pytest.mark.slow


def test_it_shows_where_the_text_is_and_changes_nothing_without_a_yes(fde, store):
    leak.small(fde)
    before = files_in(store)
    done = redact(fde, flags=(), code=1)
    assert "intake/brief.md" in done.err and "--yes" in done.err and "Kestrel7" not in done.all
    assert files_in(store) == before


def test_the_log_says_who_removed_something_and_a_repeat_adds_nothing(fde, other, store):
    leak.small(fde)
    redact(other)
    after = files_in(store)
    assert "removed already" in redact(fde).out
    assert files_in(store) == after and holding(after) == []
    (line,) = [line for line in fde("log", "acme").out.splitlines() if "removed a text" in line]
    assert "bo" in line
    assert "Use REDACTED for the till." in fde("log", "acme").out


@slow
def test_nothing_is_left_in_the_store_or_on_two_machines_and_all_else_survives(fde, other, stored):
    leak.everywhere(fde, other)
    shutil.rmtree(other.root / "worker")
    before, log = standing(fde), fde("log", "acme").out
    assert before[1] and set(before[3].values()) == {"passed"}
    places = " ".join(holding(stored()))
    assert "(objects)" in places or all(
        place in places for place in ("/events/", "/blobs/", "/task/", "continuity", "lessons", "playbook")
    )

    done = redact(fde)
    assert "Commits" in done.out and "never connects" in done.out
    assert standing(other) == standing(fde) == before
    assert holding(stored() | files_in(fde.home, fde.folder, other.home, other.folder)) == []
    assert fde("log", "acme").out.count("\n") == log.count("\n") + 1
    for machine in (other, fde):
        assert "problem" not in machine("doctor", "acme").out
        assert machine.json("sync", "acme", "push")["pushed"] == []
    assert holding(stored()) == []
    assert not [path for path in stored() if "set-aside" in path]


@slow
def test_an_edited_mirror_keeps_its_edits_and_loses_the_text(fde, other, stored):
    leak.small(fde)
    other("sync", "acme", "pull")
    acme.put(other, "brief", leak.TEXTS["brief"].replace("for now.", "until May."))
    other.write("fde/acme/notes.md", f"Ask about {json.dumps(SECRET)}.\n")
    redact(fde)
    other("list")
    assert holding(files_in(other.home, other.folder)) == []
    other("sync", "acme", "push")
    fde("sync", "acme", "pull")
    assert "log-in is REDACTED until May." in fde.read("fde/acme/intake/brief.md")
    assert fde.read("fde/acme/notes.md") == 'Ask about "REDACTED".\n'
    assert holding(stored()) == []


def test_the_text_stays_out_when_it_comes_up_again(fde, store):
    leak.small(fde)
    redact(fde)
    assert "came up again" in fde("decide", "acme", f"Keep {SECRET} after all.").err
    fde.write("fde/acme/notes.md", SECRET)
    (store / "fde/engagements/acme/intake/brief.md").write_text(leak.TEXTS["brief"])
    fde("sync", "acme", "push")
    assert holding(files_in(store, fde.folder, fde.home)) == []


def test_events_from_a_writer_who_had_not_seen_it_are_cleaned_and_kept(fde, other, store, tmp_path):
    leak.small(fde)
    shutil.copytree(store, tmp_path / "behind")
    other.write("fde/acme/late.md", f"Late {SECRET}\n")
    other("sync", "acme", "push", FDE_STORE=tmp_path / "behind")
    redact(fde)
    shutil.copytree(tmp_path / "behind/fde/journals", store / "fde/journals", dirs_exist_ok=True)
    fde("sync", "acme", "pull")
    assert fde.read("fde/acme/late.md") == "Late REDACTED\n"
    assert holding(files_in(store)) == []


@slow
def test_work_that_was_handed_back_loses_the_text_and_is_still_accepted(fde, other, store):
    fde("init", "acme", "--idea", "Count.")
    fde("delegate", "acme", "--to", "bo")
    worker = acme.worker(other)
    (other.root / "worker/brief.md").write_text(leak.TEXTS["brief"])
    other("work", "--once", "--worker", worker)
    assert "fde/handback/" in redact(fde).out
    fde("collect", "acme")
    assert "log-in is REDACTED" in fde.read("fde/acme/intake/brief.md")
    assert holding(files_in(store)) == []


@slow
def test_a_run_that_is_under_way_carries_on_without_the_text(fde, other, store):
    fde("init", "acme", "--idea", f"Log in with {SECRET}.")
    with leak.while_working(other, "run", "acme"):
        redact(fde)
    assert acme.calls(other) == ["brief:1"] and other.json("status", "acme")["phase"] == "interview"
    assert holding(files_in(store, other.home, other.folder)) == []


@slow
def test_copy_never_brings_it_back_and_carries_the_removal_over(fde, store, tmp_path):
    leak.small(fde)
    second = tmp_path / "second"
    fde("copy", "acme", "--to", second)
    fde("decide", "acme", f"There too: {SECRET}", FDE_STORE=second)
    redact(fde)
    assert "still in" in fde("copy", "acme", "--to", store, FDE_STORE=second).err
    assert holding(files_in(store)) == [] and "There too: REDACTED" in fde("log", "acme").out
    assert fde.json("copy", "acme", "--to", store, FDE_STORE=second)["events"] == 0
    fde("copy", "acme", "--to", second)
    assert holding(files_in(second)) == []
    assert fde("log", "acme", FDE_STORE=second).out == fde("log", "acme").out


@slow
def test_two_texts_removed_in_two_stores_are_both_gone_once_those_are_joined(fde, store, tmp_path):
    leak.small(fde)
    second = tmp_path / "second"
    fde("copy", "acme", "--to", second)
    redact(fde, "Kestrel7")
    redact(fde, "Marmot9", FDE_STORE=second)
    fde("copy", "acme", "--to", second)
    fde("copy", "acme", "--to", store, FDE_STORE=second)
    assert holding(files_in(store, second)) == []
    assert fde("log", "acme").out.count("for the till") == 1
    assert "problem" not in fde("doctor", "acme").out and "gone" not in fde("doctor", "acme").out


@slow
def test_a_listing_that_lags_hides_nothing_from_it(fde, other, account):
    fde("init", "acme")
    account.files.freeze_listings()
    for number in range(17):
        fde("decide", "acme", f"{number}: {SECRET}")
    assert any("pack1" in path for path in account.files.paths())
    redact(fde)
    assert holding({path: account.files.get(path) for path in account.files.paths()}) == []
    assert other("log", "acme").out.count("REDACTED") == 18
    assert holding(files_in(fde.home, other.home)) == []


def test_escaped_forms_other_encodings_and_file_names_go_too(fde, store):
    fde("init", "acme")
    forms = [html.escape(SECRET), json.dumps(json.dumps(SECRET)), quote(SECRET), html.escape(json.dumps(SECRET))]
    fde.write("fde/acme/forms.txt", "\n".join([*forms, base64.b64encode(SECRET.encode()).decode()]))
    fde.write("fde/acme/wide.txt", f"a {SECRET} b".encode("utf-16"))
    fde.write("fde/acme/old.txt", f"ç {SECRET}".encode("cp1252"))
    fde("add", "acme", fde.write("../Jane Example.txt", "She says hello."))
    fde("sync", "acme", "push")
    redact(fde, f"{SECRET}\r\n".encode("utf-16"))
    redact(fde, "Jane Example")
    assert holding(files_in(store, fde.folder), (*leak.ENDS, b"Jane")) == []
    assert fde.read("fde/acme/forms.txt").count("REDACTED") == 5
    assert (fde.folder / "fde/acme/wide.txt").read_text("utf-16") == "a REDACTED b"


def test_a_binary_original_is_left_whole_and_named(fde, store):
    leak.small(fde)
    fde("add", "acme", fde.write("../till.png", png() + SECRET.encode()))
    places = json.loads(redact(fde, flags=("--yes", "--json")).out)["out_of_reach"]
    (binary,) = [place for place in places if place["kind"] == "binary"]
    left = holding(files_in(store))
    assert left and all(os.path.relpath(path, store) in binary["what"] for path in left)
    assert "problem" not in fde("doctor", "acme").out


@slow
def test_a_lesson_that_another_engagement_recalled_is_named(fde, other):
    leak.everywhere(fde, other)
    fde("init", "next", "--idea", "Ask for the data first.")
    fde.write("fde/next/intake/brief.md", acme.BRIEF)
    fde("phase", "next", "interview")
    assert "The lessons that 'next' recalled" in redact(fde).out


@slow
def test_a_text_that_the_record_rests_on_is_refused(fde, store):
    acme.reach(fde, "prototype")
    fde("decide", "acme", 'abc ------ "parents" approved Accept REDACTED')
    event = json.loads(min((store / "fde/journals/acme/events").iterdir()).read_bytes())
    before = files_in(store)
    structural = ("parents", "approved", "Accept", "REDACTED", event["op"], event["at"][:10], "### M2: Count")
    for text in ("abc", "------", *structural):
        assert json.loads(redact(fde, text, ("--yes", "--json"), code=1).out)["error"]["code"] == "unsafe-text", text
    assert "holds that text" in redact(fde, "Kestrel8", code=1).err
    assert "no text" in redact(fde, " ", code=2).err
    assert files_in(store) == before


def test_a_worker_may_neither_redact_nor_delete(fde):
    leak.small(fde)
    assert "cannot redact" in redact(fde, FDE_TASK="task.json", code=1).err
    assert fde.error("delete", "acme", "--yes", FDE_TASK="task.json")["code"] == "worker-forbidden"


@slow
@pytest.mark.skipif("RELEASED_FDE" not in os.environ, reason="RELEASED_FDE does not name the first release.")
@pytest.mark.parametrize("stored", ["folder", "fulcra"], indirect=True)
def test_the_first_release_says_to_upgrade_and_puts_nothing_back(fde, other, stored):
    released(other, "init", "acme", "--idea", f"Log in with {SECRET}.")
    released(other, "decide", "acme", SECRET)
    redact(fde)
    for command in COMMANDS:
        said = released(other, *command).stdout
        assert "newer fde-engine" in said and "corrupt" not in said and "missing from" not in said, command
    assert "Upgrade" in released(other, "status", "acme").stdout
    assert holding(stored()) == []
