"""`attest --file` and `log --evidence`."""

import json
import os
from pathlib import Path

import pytest

from fde_engine import limits
from fde_engine.engagement import facts as ev
from fde_engine.store.folder import FolderStore
from fde_engine.store.journal.journal import Journal
from tests import acme
from tests.acme import reach

PLAN = acme.PLAN.replace("Run: `test -f spike`", "Manual: watch it start")
ATTEST = ("attest", "acme", "V2", "--by", "Owner")
PHOTO = b"\xff\xd8\xff\xe0 a till"


@pytest.fixture
def fde(fde):
    reach(fde, "prototype", plan=PLAN)
    return fde


def record_run(store, names):
    """A failed run of V1 with two tests, and a file under each name. It returns the blobs of the result."""
    journal = Journal(FolderStore(store), "acme")
    journal.read(journal.listing())
    tests = {"format": 1, "tests": [["t.py::adds", "passed", "t.py"], ["t.py::counts", "failed", "t.py"]]}
    run = ev.TestsRun(
        runners=("pytest",), passed=1, failed=1, skipped=0, names=journal.blobs.stage(json.dumps(tests).encode())
    )
    files = tuple(ev.Artifact(name=name, blob=journal.blobs.stage(name.encode()), size=len(name)) for name in names)
    output = journal.blobs.stage(b"assert 1 == 2\n")
    result = ev.ResultRecorded(
        item="V1",
        item_hash="",
        covers={},
        commit="a" * 40,
        tree="",
        passed=False,
        exit_code=1,
        command="pytest",
        output=output,
        tests=run,
        artifacts=files,
    )
    weakened = ev.TestsWeakened(commit="a" * 40, files=("t.py",), reasons=(), diff=journal.blobs.stage(b"-assert"))
    journal.append("ada", [result, weakened])
    return [run.names, weakened.diff, *(file.blob for file in files)]


def test_the_files_of_a_sign_off_come_back_on_another_machine(fde, other):
    files = [fde.write("a/till.jpg", PHOTO), fde.write("b/till.jpg", b"another")]
    assert "kept till.jpg (11 bytes)" in fde(*ATTEST, "--note", "It ran.", "--file", files[0], "--file", files[1]).out
    assert "- Kept: till.jpg (11 Bytes)" in fde.read("fde/acme/prototype/verification.md")
    for _ in range(2):
        found = other.json("log", "acme", "--evidence", "v2", "--output", "out")
    assert (found["id"], found["output"], found["tests"]) == ("V2", "It ran.", [])
    assert [Path(file["path"]).read_bytes() for file in found["files"]] == [PHOTO, b"another"]
    other.write("out/till.jpg", "Mine.")
    assert other.error("log", "acme", "--evidence", "V2", "--output", "out")["code"] == "exists"
    assert other.read("out/till.jpg") == "Mine."


def test_a_file_that_cannot_be_kept_is_named_and_nothing_is_recorded(fde):
    def sized(name, size):
        os.truncate(file := fde.write(name, ""), size)
        return file

    token = "ghp_" + "a1" * 18
    refused = [
        (["gone.png"], "unreadable-file", "gone.png"),
        (["fde"], "usage", "is a folder"),
        ([sized("empty.png", 0)], "unreadable-file", "is empty"),
        ([sized("film.mov", limits.ARTIFACT_BYTES + 1)], "too-large", "film.mov is over the limit of 5,000,000"),
        ([sized(f"{n}.png", limits.ARTIFACT_BYTES) for n in range(5)], "too-large", "together"),
        ([f"{n}.txt" for n in range(51)], "too-large", "number of files"),
        ([fde.write("run.log", f"ok\n{token}\n")], "secret", "run.log holds what looks like a credential on line 2"),
        ([fde.write(".env", "A=1")], "secret", "named like a secret"),
    ]
    for files, code, said in refused:
        error = fde.error(*ATTEST, *(word for file in files for word in ("--file", file)), code=None)
        assert error["code"] == code and said in error["message"]
    assert fde.error("log", "acme", "--evidence", "V2")["code"] == "no-result"
    fde(*ATTEST, "--file", "run.log", "--unsafe-allow-secrets")


def test_a_run_shows_its_tests_and_output_and_its_files_stay_inside_the_folder(fde, store):
    record_run(store, ["shots/home.png", "shots/HOME.png", "../../up.txt", "/etc/a", ".git/config", "a\\b\x1b"])
    shown = fde("log", "acme", "--evidence", "V1", "-o", "out").out
    assert "V1 failed (exit 1, tests: 1 failed, 1 passed)" in shown
    assert "test: failed  t.py::counts" in shown and "  assert 1 == 2" in shown
    out = fde.folder / "out"
    written = {file.relative_to(out).as_posix() for file in out.rglob("*") if file.is_file()}
    assert written == {"shots/home.png", "shots/HOME.2.png", "_./_./up.txt", "etc/a", "_git/config", "a_b_"}
    assert fde.error("log", "acme", "--evidence", "N1")["code"] == "unknown-item"
    assert "needs --evidence" in fde.error("log", "acme", "--output", "out", code=2)["message"]


def test_copy_carries_all_that_was_kept_and_doctor_checks_it(fde, other, store, tmp_path):
    blobs = record_run(store, ["home.png"])
    fde("copy", "acme", "--to", tmp_path / "second")
    for blob in blobs:
        assert (tmp_path / "second/fde/journals/acme/blobs" / blob).exists()
        (store / "fde/journals/acme/blobs" / blob).write_text("rot")
    assert "3 old version(s) or output(s) are gone" in other("doctor", "acme").out
    shown = other("log", "acme", "--evidence", "V1")
    assert "The names of the tests cannot be shown" in shown.err and "assert 1 == 2" in shown.out
