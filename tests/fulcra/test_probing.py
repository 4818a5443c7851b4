"""`doctor --live`, against a stand-in that is switched to make each finding come out both ways."""

import json
import uuid
from types import SimpleNamespace

import pytest

from fde_engine.actions.doctor_live import probe_account, probes, try_probe
from fde_engine.fulcra.login import credentials_path
from fde_engine.fulcra.probes import file_probes, service_probes
from fde_engine.fulcra.probes.scratch_area import Scratch
from tests.standin import LOST, Reply
from tests.standin.files import SIGNATURE


@pytest.fixture(autouse=True)
def small_crowd(monkeypatch):
    monkeypatch.setattr(file_probes, "CROWD", 4)


@pytest.fixture
def finding(standin, new_client, no_waits):
    """Run one probe, and see that it leaves nothing."""

    def run(subject, patience=0):
        scratch = Scratch(new_client(), patience)
        found = try_probe(scratch, next(probe for probe in probes(scratch) if probe.subject == subject))
        standin.faults.clear()
        assert scratch.clear() == []
        assert standin.paths() == [] and not any(map(standin.records.rows, standin.records.types))
        return found.status, found.message

    return run


def context(client, say=lambda message: None):
    return SimpleNamespace(fulcra=client, settings=SimpleNamespace(record_wait=0), warn=say)


@pytest.mark.slow
def test_everything_holds_on_the_stand_in_and_nothing_else_is_touched(fde, standin, tmp_path):
    fde.env |= standin.sign_in(fde.home)
    standin.put("fde/playbook.md", b"Mine")
    namesake = standin.records.define("fde-engine doctor")
    standin.records.add(f"MomentAnnotation/{namesake}", note="Mine")
    done = fde("doctor", "--live", "--json")
    report = json.loads(done.out)
    assert report["ok"] and len(report["findings"]) == 19
    assert all(finding.keys() == {"subject", "status", "message", "assumption"} for finding in report["findings"])
    assert (standin.paths(), standin.get("fde/playbook.md")) == (["fde/playbook.md"], b"Mine")
    assert [len(standin.records.rows(id)) for id in standin.records.types] == [1, 0]
    folder = next(word for word in done.err.split() if word.startswith("fde/doctor/"))
    assert all(f"{row['path']}/".startswith(f"/{folder}") for row in standin.files.history()[1:])
    login = json.loads((fde.home / ".config/fulcra/credentials.json").read_text())
    assert not any(secret in done.all for secret in (SIGNATURE, *login.values()))
    assert not (standin.leaked_token or standin.auth.refreshes or (tmp_path / "store").exists())


def test_a_refusal_exits_1_and_says_which_assumption_fails(fde, standin):
    assert fde.error("doctor", "--live")["code"] == "signed-out"
    assert fde.error("doctor", "acme", "--live", code=2)["code"] == "usage"
    fde.sign_in(standin)
    standin.faults.always(403, method="POST")
    out = fde("doctor", "--live", code=1).out
    assert "problem empty file: Fulcra answered 403" in out and "Does not hold: a file may be empty." in out


def changed(**changes):
    return lambda row: row | {key: change(row[key]) for key, change in changes.items()}


def reverse(data):
    return data[::-1]


@pytest.mark.parametrize(
    ("subject", "switch", "value", "status", "words"),
    [
        ("success codes", "upload_status", 201, "ok", "200 for starting an upload, 201 for its bytes"),
        ("look-up by name", "look_up_lag", 60, "problem", "0 of 5"),
        ("listing", "listing_lag", 60, "problem", "Only 0 of 4"),
        ("listing", "listing_cap", 3, "problem", "Only 3 of 4"),
        ("unfinished upload", "list_unfinished", True, "ok", "still read"),
        ("unfinished upload", "archive_early", True, "problem", "not read"),
        ("racing uploads", "winner", "finished last", "ok", "finished last won"),
        ("racing uploads", "winner", "began last", "ok", "began last won"),
        ("racing uploads", "winner", "neither", "problem", "neither"),
        ("download", "redirect_downloads", True, "ok", "redirected to 127.0.0.1"),
        ("download", "redirect_downloads", False, "ok", "not redirected"),
        ("download", "stored_data", reverse, "problem", "other bytes"),
        (
            "deleted versions",
            "downloadable",
            ("uploaded",),
            "ok",
            "replaced version answers 404, a deleted one answers",
        ),
        ("deleted versions", "downloadable", ("uploaded", "deleted"), "ok", "a deleted one downloads"),
        ("names", "stored_name", str.lower, "problem", "not found by name"),
        ("long path", "stored_name", lambda name: name[:100], "problem", "not found by name"),
        ("large file", "stored_data", reverse, "problem", "came back changed"),
        ("record lag", "lag", 60, "problem", "0 of 2"),
        ("record order", "lag", 60, "unknown", "No record"),
        ("record repeats", "repeat", True, "ok", "read 4 time(s)"),
        ("record repeats", "stored_row", changed(id=lambda _: str(uuid.uuid4())), "problem", "other ids"),
        ("record order", "stored_row", changed(recorded_at=lambda at: f"{at[:19]}Z"), "ok", "at most 0."),
        ("record order", "stored_row", changed(recorded_at=lambda at: f"{at[:16]}Z"), "problem", "moved"),
        ("note length", "stored_row", changed(note=lambda note: note[:5000]), "ok", "readable: 16,000, 64,000"),
        ("note length", "stored_row", changed(note=lambda note: note[:500]), "problem", "had 101 characters"),
    ],
)
def test_a_switch_changes_its_finding(standin, finding, subject, switch, value, status, words):
    setattr(standin.files if hasattr(standin.files, switch) else standin.records, switch, value)
    found = finding(subject)
    assert found[0] == status and words in found[1]


@pytest.mark.parametrize(
    ("subject", "fault", "path", "status", "words"),
    [
        ("success codes", Reply(304), "^/upload", "problem", "304"),
        ("deleted versions", 403, "download", "problem", "answers 403"),
        ("empty file", 400, "^/upload", "problem", "400"),
        ("empty file", LOST, "^/upload", "unknown", "Cannot reach"),
        ("rate limit", 429, "file", "problem", "a wait of 1 s"),
        ("note length", 403, "ingest", "problem", "403"),
    ],
)
def test_a_fault_changes_its_finding(standin, finding, subject, fault, path, status, words):
    standin.faults.always(fault, path=path)
    found = finding(subject)
    assert found[0] == status and words in found[1]


def test_a_lag_is_waited_out(standin, finding):
    standin.faults.add(Reply(200, {"files": []}), method="GET", path="file")
    assert "0 of 4 new files were listed at once, and all after" in finding("listing", patience=60)[1]
    standin.faults.add(Reply(200, []), path="/data/")
    assert "could be read after" in finding("record lag", patience=60)[1]


def test_a_slow_service_and_a_poor_login_are_problems(standin, finding, home, monkeypatch):
    monkeypatch.setattr(service_probes, "SLOW", 0.005)
    standin.latency = 0.005
    assert finding("latency")[0] == "problem"
    login = json.loads(credentials_path().read_text())
    credentials_path().write_text(json.dumps({"access_token": login["access_token"]}))
    assert finding("login") == ("problem", "The access token lasts 60 minute(s), and there is no refresh token.")
    standin.sign_in(home, lifetime=50)
    assert finding("login")[0] == "problem"


def test_the_scratch_type_is_used_again(standin, finding):
    assert finding("record repeats") == finding("record repeats")
    assert len(standin.records.types) == 1


def test_it_speaks_before_it_writes_and_cleans_up_after_an_interruption(standin, client):
    written = []

    def say(message):
        written.append(standin.paths())
        if "racing" in message:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        probe_account(context(client, say))
    assert (bool(written[0]), bool(written[-1]), standin.paths()) == (False, True, [])


def test_what_cannot_be_deleted_is_named_and_nothing_starts_once_time_is_up(standin, client, monkeypatch):
    monkeypatch.setattr(Scratch, "is_over", property(lambda _: bool(standin.paths())))
    standin.faults.always(403, method="DELETE")
    *_, last_probe, clean_up = probe_account(context(client))
    (left,) = standin.paths()
    assert (last_probe.status, clean_up.status) == ("unknown", "problem")
    assert left.removesuffix("codes") in clean_up.message
