import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from fde_engine.hashing import blob_id
from tests import acme
from tests.acme import calls, reach, worker
from tests.machine import Machine


def kills_survived(fde, tmp_path, arguments, check):
    """Run a command from the same start again and again, killed one step later each time."""
    saved = tmp_path.with_name(f"{tmp_path.name}-saved")
    shutil.copytree(tmp_path, saved, symlinks=True)
    for kills in range(200):
        if fde(*arguments, code=None, KILL_AT=kills).code == 0:
            return kills
        check()
        shutil.rmtree(tmp_path)
        shutil.copytree(saved, tmp_path, symlinks=True)
    pytest.fail("The command never finished.")


def accepted(fde):
    facts = [entry["fact"] for entry in fde.json("log", "acme")]
    tasks = {fact["attempt"]: fact["task"] for fact in facts if fact["kind"] == "attempt-started"}
    return [tasks[fact["attempt"]] for fact in facts if fact.get("outcome") == "accepted"]


@pytest.mark.slow
def test_a_run_killed_at_any_step_of_its_start_continues(fde, tmp_path, store):
    arguments = ("run", "acme", "--idea", "Count orders", "--worker", worker(fde))

    def check():
        done = [] if fde("status", "acme", code=None).code else accepted(fde)
        assert fde.json(*arguments)["next"]["kind"] == "interview"
        assert accepted(fde) == ["brief", "topics"]
        assert not done or calls(fde) == ["brief:1"]
        assert fde.read("fde/acme/intake/brief.md") == acme.BRIEF
        assert [file.name for file in (store / "fde/engagements/acme/intake/originals").glob("[!.]*")] == ["idea.txt"]

    assert kills_survived(fde, tmp_path, arguments, check) > 6


@pytest.mark.slow
def test_a_run_killed_at_any_step_of_the_build_continues_and_repeats_no_finished_work(fde, tmp_path, store):
    reach(fde, "build")
    fde.commit(m1="good")
    fde("verify", "acme", "M1")
    arguments = ("run", "acme", "--worker", worker(fde))

    def check():
        log = fde.json("log", "acme")
        finished = {entry["text"].split()[-1] for entry in log if entry["kind"] == "attempt-submitted"}
        finished, before = finished.union(accepted(fde)), len(calls(fde))
        assert fde.json(*arguments)["state"] == "complete"
        assert not finished & {call.partition(":")[0] for call in calls(fde)[before:]}
        assert all(call.endswith(":1") for call in calls(fde))
        assert accepted(fde) == ["M2", "retro"]
        assert (fde.read("m1"), fde.read("m2")) == ("good", "good")
        assert len(fde.git("worktree", "list").splitlines()) == 1
        assert (store / "fde/playbook.md").read_text().count("Ask for the data first") == 1

    assert kills_survived(fde, tmp_path, arguments, check) > 15


@pytest.mark.parametrize("moment", [pytest.param("worker", marks=pytest.mark.slow), "acceptance"])
def test_a_run_killed_while_a_command_runs_continues(fde, moment):
    pid = fde.root / "pid"
    kill = f"if [ -f {pid} ]; then p=$(cat {pid}); rm {pid}; kill -9 $p; sleep 60; fi"
    accept = f"grep -q good m1 && {kill}" if moment == "acceptance" else "grep -q good m1"
    reach(fde, "build", plan=acme.PLAN.replace("grep -q good m1", accept))
    agent = worker(fde, M1=f"echo good > m1; {kill if moment == 'worker' else ''}")
    with fde.spawn("run", "acme", "--worker", agent) as engine:
        pid.write_text(str(engine.pid))
        assert engine.wait() == -9
    assert fde.json("run", "acme", "--worker", agent)["state"] == "complete"
    assert calls(fde).count("M1:1") == (2 if moment == "worker" else 1)
    assert len(fde.git("worktree", "list").splitlines()) == 1


def test_eight_processes_writing_at_once_lose_nothing(fde, tmp_path, store):
    reach(fde, "interview")
    machines = [Machine(tmp_path, store, f"writer{n}") for n in range(8)]

    def write(n):
        machine = machines[n]
        machine("sync", "acme", "pull")
        machine.write(f"fde/acme/notes/{n}.md", f"note {n}")
        for turn in range(3):
            machine("decide", "acme", f"decision {n}.{turn}")
        machine("answer", "acme", f"T{n + 1}", f"answer {n}")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    findings = (store / "fde/engagements/acme/interview/findings.md").read_text()
    for n in range(8):
        assert all(text in findings for text in (f"answer {n}", *(f"decision {n}.{turn}" for turn in range(3))))
        assert (store / f"fde/engagements/acme/notes/{n}.md").read_text() == f"note {n}"


def test_of_eight_identical_moves_or_starts_exactly_one_happens(fde):
    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(lambda _: fde("init", "acme", code=None).code, range(8))) == [0] + [1] * 7
        acme.put(fde, "brief", acme.BRIEF)
        assert sorted(pool.map(lambda _: fde("phase", "acme", "interview", code=None).code, range(8))) == [0] + [1] * 7


@pytest.mark.parametrize("damage", ["corrupt", "missing", "newer"])
def test_an_event_that_cannot_be_read_leaves_the_state_shown_but_undecidable(fde, store, damage):
    reach(fde, "architecture")
    events = sorted((store / "fde/journals/acme/events").iterdir())
    if damage == "corrupt":
        events[1].write_bytes(events[1].read_bytes()[:-20])
    elif damage == "missing":
        events[1].unlink()
    else:
        data = json.dumps(json.loads(events[-1].read_text()) | {"format": 99}).encode()
        events[-1].with_name(f"000099-{blob_id(data)[:16]}.json").write_bytes(data)
    status = fde.json("status", "acme")
    assert (status["phase"], status["incomplete"]) == ("architecture", True)
    assert damage in status["blockers"][0]["message"]
    assert fde.error("phase", "acme", "intake")["code"] == "incomplete"
    assert fde.error("init", "acme")["code"] == "exists"
