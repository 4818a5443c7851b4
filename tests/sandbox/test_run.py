"""The sandbox through the real command."""

import shutil
import sys
from pathlib import Path

import pytest

import fde_engine
from tests import acme
from tests.sandbox.support import plant, skip_without_sandbox
from tests.workers.coding_agents.scripted import ended

BUILD = "echo good > m1; echo good > m2"
# It exits with the code for a used-up quota, which ends a run without counting as a failure.
WHERE_AM_I = "case $HOME in */.home) echo confined;; *) echo free;; esac; exit 75"


@pytest.fixture
def building(fde):
    skip_without_sandbox()
    acme.reach(fde, "build")
    return fde


def worker(fde, script):
    return f"cmd:sh {plant(fde.root / 'agent/worker.sh', script)}"


def where_it_runs(fde, *flags, **variables):
    fde("run", "acme", "--worker", worker(fde, WHERE_AM_I), *flags, **variables)
    return ended(fde)[-1].transcript.strip()


@pytest.mark.slow
def test_a_confined_worker_reaches_nothing_else_and_yet_builds_its_milestone(building):
    fde = building
    fde.git("remote", "add", "origin", "https://ada:hunter2@example.com/shop.git")
    login = plant(fde.home / ".config/shop/login")
    # An editable install lies outside the sandbox, and the worker's try at approving must get as far as the engine.
    shutil.copytree(Path(fde_engine.__file__).parent, fde.root / "agent/fde_engine")
    script = f"""
        {BUILD}
        test "$(grep -c '"M1"' $FDE_TASK)" = 1 || exit 0
        for folder in {fde.home} {fde.folder} {fde.store} {fde.root}/agent ../..; do
            touch $folder/stray 2> /dev/null && echo "wrote $folder"
        done
        for file in {login} {fde.store}/fde/engagements/acme/plan.md {fde.folder}/fde/acme/plan.md; do
            cat $file > /dev/null 2>&1 && echo "read $file"
        done
        git log -1 --format=tformat:history && git status --short m1 && git remote -v
        echo "keys: $ANTHROPIC_API_KEY $GITHUB_TOKEN"
        export PYTHONPATH={fde.root}/agent
        fde-engine approve acme plan --by Intruder --json 2>&1 | grep -o '"code": "[a-z-]*"'
        env -u FDE_TASK fde-engine approve acme plan --by Intruder --json 2>&1 | grep -o '"code": "[a-z-]*"'
    """
    keys = {"ANTHROPIC_API_KEY": "model", "GITHUB_TOKEN": "other"}
    assert (fde.store / "fde/engagements/acme/plan.md").exists() and fde.read("fde/acme/plan.md")
    fde("run", "acme", "--sandbox", "--worker", worker(fde, script), **keys)
    attempt = ended(fde)[0]
    assert (attempt.outcome, fde.read("m1")) == ("accepted", "good\n")
    said = [line.strip() for line in attempt.transcript.splitlines()]
    assert said == ["history", "?? m1", "keys: model", '"code": "worker-forbidden"', '"code": "unreachable"']
    assert "Intruder" not in fde("log", "acme").out


@pytest.mark.slow
def test_the_choice_is_remembered_and_only_a_person_takes_it_back(building):
    fde = building
    assert where_it_runs(fde, FDE_SANDBOX=1) == "confined"
    assert where_it_runs(fde) == "free"
    fde("run", "acme", "--sandbox")
    assert fde.error("run", "acme", "--no-sandbox", FDE_TASK="task.json")["code"] == "worker-forbidden"
    assert where_it_runs(fde, FDE_SANDBOX=0) == "confined"
    assert where_it_runs(fde, "--no-sandbox") == "free"


def test_a_worker_cannot_undo_the_setting(building):
    plant(building.home / ".config/fde-engine/config.toml", "sandbox = true\n")
    assert where_it_runs(building, FDE_SANDBOX=0, FDE_TASK="task.json") == "confined"


def test_delegated_work_is_confined_and_can_read_its_history(building, other):
    building("run", "acme", "--worker", "bus:bo")
    other("trust", "acme", "--yes")
    script = f"test ! -e {other.store}/fde && git log -1 && echo good > m1"
    handled = other.json("work", "--once", "--sandbox", "--worker", worker(other, script))["handled"]
    assert [item["outcome"] for item in handled] == ["submitted"]


def test_a_link_in_place_of_a_document_does_not_make_the_engine_read_for_the_worker(fde):
    skip_without_sandbox()
    private = plant(fde.home / "private.md", acme.BRIEF)
    script = f"{sys.executable} -IS -c \"import os; os.remove('brief.md'); os.symlink('{private}', 'brief.md')\""
    fde("run", "acme", "--idea", "Count orders", "--sandbox", "--worker", worker(fde, script), FDE_ATTEMPTS=1)
    assert [(attempt.outcome, attempt.transcript) for attempt in ended(fde)] == [("failed", "")]


def test_where_it_cannot_work_nothing_starts_and_doctor_says_why(fde):
    acme.reach(fde, "build")
    plant(fde.root / "bin/bwrap", "#!/bin/sh\necho 'bwrap: Not permitted' >&2; exit 1", 0o755)
    named = ("--worker", worker(fde, BUILD))
    assert fde.error("run", "acme", "--sandbox", *named)["code"] == "no-sandbox"
    assert fde.error("run", "acme", *named, FDE_SANDBOX=1)["code"] == "no-sandbox"
    assert fde.error("work", "--once", "--sandbox", *named)["code"] == "no-sandbox"
    assert ended(fde) == []
    assert "problem sandbox: The sandbox cannot work here" in " ".join(fde("doctor", code=1, FDE_SANDBOX=1).out.split())


def test_a_confined_author_reads_the_code_and_its_history_and_can_write_neither(fde):
    skip_without_sandbox()
    fde.commit(**{"shop.py": "PRICE = 2\n"})
    acme.reach(fde, "architecture")
    script = "cd code; cat shop.py; git log --format=%s; touch new || echo refused; exit 75"
    fde("run", "acme", "--sandbox", "--worker", worker(fde, script))
    lines = ended(fde)[-1].transcript.strip().splitlines()
    assert (lines[:2], lines[-1]) == (["PRICE = 2", "By hand"], "refused")
