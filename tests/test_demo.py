"""`make demo` tells its whole story through the real command, and keeps to its own folder."""

import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

DEMO = Path(__file__).parent.parent / "templates/example/demo.py"
# What a reader must see, in this order.
STORY = (
    "INVENTED",
    "[scripted client] confirms 5 answers from the call",
    "[scripted client] answers 2 questions",
    "'Drill' is lent while it is already out",
    "M1 fails with the earlier tests",
    "Parked by laptop",
    "through their own link",
    "Ring M04: Drill (tag 11), out for 28 days",
    "runbook tested",
    "Accept the delivery",
    "Drill: 2",
    "What to open",
)


@pytest.mark.parametrize(("platform", "waivers"), [("none", 0), ("fulcra", 1)])
@pytest.mark.slow
def test_it_goes_from_a_deck_to_an_accepted_delivery_and_a_change(fde, platform, waivers):
    before = set(fde.root.rglob("*"))
    command = [sys.executable, "-B", DEMO, "demo", "--platform", platform]
    done = subprocess.run(command, cwd=fde.folder, env=fde.env | {"COLUMNS": "100"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(".*".join(map(re.escape, STORY)), " ".join(done.stdout.split())), done.stdout
    assert len(done.stdout.splitlines()) < 150
    assert all(path.is_relative_to(fde.folder / "demo") for path in set(fde.root.rglob("*")) - before)
    assert ("Fulcra" in done.stdout + fde.read("demo/report.html")) == (platform == "fulcra")

    status = fde.json("status", "toolshed", "--store", f"git+{fde.folder / 'demo/store.git'}")
    assert status["complete"] and len(status["waivers"]) == waivers
    assert [milestone["status"] for milestone in status["milestones"]] == ["passed"] * 3
    assert "assertRaisesRegex" in fde.read("demo/desktop/code/tests/test_loans.py")

    *files, script = re.findall(r"demo/\S+", done.stdout.partition("What to open")[2])
    assert len(files) == 3 and all(fde.read(file) for file in files)
    with subprocess.Popen(["sh", script], cwd=fde.folder, env=fde.env, stderr=subprocess.PIPE) as server:
        try:
            server.stderr.readline()
            assert "Accept the delivery" in httpx.get(done.stdout.split()[-1], trust_env=False, timeout=60).text
        finally:
            server.terminate()


def test_it_leaves_a_folder_of_someone_elses_alone(fde):
    fde.write("demo/notes.txt", "Mine.")
    done = subprocess.run([sys.executable, "-B", DEMO, "demo"], cwd=fde.folder, env=fde.env, capture_output=True)
    assert done.returncode == 1 and b"is not empty" in done.stderr
    assert [path.name for path in (fde.folder / "demo").iterdir()] == ["notes.txt"]
