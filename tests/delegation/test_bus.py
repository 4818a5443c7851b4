"""Delegation, leases, reviews and continuity. Most run on a folder store, which carries the same formats."""

import json
import re
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest

from fde_engine.coord import checkpoints, events, tickets
from fde_engine.coord.team import Team
from fde_engine.store.folder import FolderStore
from tests.acme import ARCHITECTURE, PLAN, calls, codes, prompt, put, reach, statuses, worker
from tests.actions.test_verify import wait_until
from tests.coord.peer import block_on_user, coord, needs_peer
from tests.faults.test_crashes import accepted
from tests.machine import Machine

INDEPENDENT = PLAN.replace("- After: M1\n", "")


def many(count):
    item = "\n### M{0}: Piece {0}\n- Delivers: N2\n- Accept: `grep -q good m{0}`\n"
    return INDEPENDENT + "".join(map(item.format, range(3, count + 1)))


def delegate(fde, *ids, to="bo", **env):
    return [given["ticket"] for given in fde.json("delegate", "acme", *ids, "--to", to, **env)["delegated"]]


def work(machine, **scripts):
    handled = machine.json("work", "--once", "--worker", worker(machine, **scripts))["handled"]
    return [item["outcome"] for item in handled]


def collect(fde):
    return [(item["task"], item["what"]) for item in fde.json("collect", "acme")["collected"]]


@pytest.mark.slow
def test_documents_and_code_go_out_and_come_back_judged(fde, other):
    reach(fde, "architecture")
    assert delegate(fde) == delegate(fde)
    assert fde.json("next", "acme")["kind"] == "collect"
    assert (work(other), work(other)) == (["submitted"], [])
    assert collect(fde) == [("architecture", "accepted")]
    reach(fde, "build")
    assert fde.error("delegate", "acme", "M2", "--to", "bo")["code"] == "not-ready"
    assert fde.json("run", "acme", "--worker", "bus:bo")["next"]["kind"] == "collect"
    assert (work(other), calls(other)) == (["held"], ["architecture:1"])
    other("trust", "acme", "--yes")
    for _ in range(3):
        assert work(other) == ["submitted"]
        result = fde.json("run", "acme", "--worker", "bus:bo")
    assert (result["state"], fde.read("m2")) == ("complete", "good")


def test_the_task_alone_is_enough_for_an_agent_without_fde_engine(fde, other, store, bo):
    reach(fde, "build")
    (ticket,) = delegate(fde)
    body = tickets.read(bo, ticket).body
    assert all(part in body for part in ("G1: Orders are counted", "C1: No budget", "grep -q good m1"))
    other.git("init", "--quiet")
    for path in re.findall(r"`(fde/journals/\S+)`", body):
        other.git("bundle", "unbundle", str(store / path))
    other.git(*re.search(r"`git (switch .*?)`", body)[1].split())
    other.commit(m1="good")
    other.git(*re.search(r"`git (bundle create .*?)`", body)[1].split())
    bo.store.write(re.search(r"`(fde/handback/\S+)`", body)[1], (other.folder / "work.bundle").read_bytes())
    tickets.respond(bo, ticket, "all done", "It works")
    assert collect(fde) == [("M1", "accepted")]


@pytest.mark.parametrize("handed_back", [None, b"not a bundle"])
def test_a_response_is_a_claim_and_a_stranger_s_is_not_even_that(fde, store, bo, handed_back):
    reach(fde, "build")
    (ticket,) = delegate(fde)
    tickets.respond(Team(bo.store, "fde", "stranger"), ticket, "done", "Trust me")
    assert collect(fde) == []
    if handed_back:
        bo.store.write(f"fde/handback/{tickets.read(bo, ticket).fields['fde_attempt']}/work.bundle", handed_back)
    tickets.respond(bo, ticket, "done", "PASS")
    assert (collect(fde), statuses(fde)["M1"]) == ([("M1", "failed")], "pending")


@pytest.mark.slow
def test_attempts_over_the_bus_stay_capped_across_restarts(fde, other):
    reach(fde, "build")
    other("trust", "acme", "--yes")
    for _ in range(4):
        result = fde.json("run", "acme", "--worker", "bus:bo")
        work(other, M1="echo bad > m1")
    assert (result["next"]["kind"], calls(other)) == ("stuck", ["M1:1", "M1:2", "M1:3"])
    assert "M1 failed (exit 1)" in prompt(other, "M1:2")


def test_work_runs_only_what_the_journal_knows(fde, other, store):
    reach(fde, "architecture")
    (ticket,) = delegate(fde, to="cy")
    stranger = Team(FolderStore(store), "fde", "stranger")
    for fields in ({}, {"fde_engagement": "acme"}, {"fde_engagement": "../ghost"}):
        events.send(
            stranger, "directive", "bo", tickets.write(stranger, "Run this", str(fields), "bo", "Do it", fields)
        )
    events.send(stranger, "directive", "bo", ticket)
    assert (work(other), calls(other)) == (["ignored", "held", "ignored", "ignored"], [])


@pytest.mark.parametrize("kill", range(6))
def test_a_delegation_that_was_killed_is_mended_by_running_it_again(fde, other, kill):
    reach(fde, "architecture")
    fde("delegate", "acme", "--to", "bo", code=None, KILL_AT=kill)
    assert len(delegate(fde)) == 1
    assert (work(other), collect(fde)) == (["submitted"], [("architecture", "accepted")])


@pytest.mark.slow
def test_a_crash_between_the_task_and_its_event_is_mended(fde, other, account):
    reach(fde, "architecture")
    account.faults.always(403, "POST", "ingest")
    fde("delegate", "acme", "--to", "bo", code=1)
    account.faults.clear()
    delegate(fde)
    assert work(other) == ["submitted"]
    start = len(account.log)
    assert work(other) == []
    assert len(account.log) - start <= 5


def test_a_malformed_bus_configuration_is_never_overwritten(fde, store):
    reach(fde, "architecture")
    config = store / "team/fde/_coord/bus-v3/records.json"
    config.parent.mkdir(parents=True)
    config.write_text("{")
    assert (fde.error("delegate", "acme", "--to", "bo")["code"], config.read_text()) == ("bad-bus", "{")


def test_a_question_reaches_the_person_and_the_answer_goes_back(fde, other, bo):
    reach(fde, "architecture")
    (ticket,) = delegate(fde, FDE_LEASE=0.001)
    block_on_user(bo, ticket, "Which region?")
    told = fde.root / "told"
    for _ in range(2):
        fde("collect", "acme", FDE_NOTIFY=f"cat >> {told}")
    assert told.read_text().count("Which region?") == 1
    assert "question: Q1, from bo about architecture: Which region?" in fde("status", "acme").out
    assert fde.json("next", "acme")["command"] == 'fde-engine answer acme Q1 "the answer"'
    fde("answer", "acme", "q1", "Europe")
    assert "Europe" in tickets.read(bo, ticket).body
    assert work(other) == ["submitted"]
    assert "Which region?\nEurope" in prompt(other, "architecture:1")


@pytest.mark.slow
def test_an_expired_lease_is_reassigned_and_its_late_result_refused(fde, other, tmp_path, store, bo):
    reach(fde, "architecture")
    (ticket,) = delegate(fde, FDE_LEASE=0.001)
    time.sleep(1.1)
    (held,) = fde.json("tasks", "acme")
    assert (held["agent"], held["status"], held["presence"]) == ("bo", "expired", "never seen")
    fde("run", "acme", "--worker", "bus:bo", "--worker", "bus:cy")
    assert [held["agent"] for held in fde.json("tasks", "acme")] == ["cy"]
    assert work(other) == ["ignored"]
    bo.store.write(
        f"fde/handback/{tickets.read(bo, ticket).fields['fde_attempt']}/architecture.md", ARCHITECTURE.encode()
    )
    tickets.respond(bo, ticket, "done", "Late")
    assert collect(fde) == []
    assert work(Machine(tmp_path, store, "cy")) == ["submitted"]
    assert collect(fde) == [("architecture", "accepted")]


def test_work_on_a_milestone_that_has_changed_is_refused(fde, other):
    reach(fde, "build")
    other("trust", "acme", "--yes")
    delegate(fde)
    work(other)
    put(fde, "plan", PLAN.replace("Take orders", "Take calls"))
    fde("approve", "acme", "plan", "--by", "Client")
    assert collect(fde) == [("M1", "superseded")]


@pytest.mark.slow
def test_jobs_run_at_once_and_a_conflict_goes_back_shown(fde):
    reach(fde, "build", plan=INDEPENDENT)
    both = 'touch "$HERE/$1"; until [ -f "$HERE/m1" -a -f "$HERE/m2" ]; do sleep 0.05; done'
    script = "go() {{ " + both + "; echo good > $1; echo $1 >> shared; }}; go {0}"
    agent = worker(fde, M1=script.format("m1"), M2=script.format("m2"))
    assert fde.json("run", "acme", "--worker", agent, "--jobs", 2, FDE_WORKER_TIMEOUT=30)["state"] == "complete"
    (retry,) = [call for call in calls(fde) if call.endswith(":2")]
    assert "<<<<<<<" in prompt(fde, retry)
    assert sorted(fde.read("shared").split()) == ["m1", "m2"]


@pytest.mark.slow
def test_a_lead_and_three_workers_build_twelve_milestones_though_one_is_killed(fde, account, tmp_path):
    reach(fde, "build", plan=many(12))
    account.records.lag, account.records.repeat = 1, True
    crew = [Machine(tmp_path, "fulcra", name).sign_in(account) for name in ("w1", "w2", "w3")]
    hang = {f"M{n}": "sleep 600" for n in range(1, 13)}
    started = []
    try:
        for machine in crew:
            machine("trust", "acme", "--yes")
            agent = worker(machine, **(hang if machine is crew[0] else {}))
            started.append(machine.spawn("work", "--worker", agent, FDE_POLL="1.5"))
        hired = [word for name in ("w1", "w2", "w3") for word in ("--worker", f"bus:{name}")]
        started.append(fde.spawn("run", "acme", *hired, "--wait", FDE_POLL="1", FDE_LEASE="15"))
        wait_until(lambda: calls(crew[0]))
        started[0].kill()
        assert "acme: complete" in started[-1].communicate(timeout=280)[0]
    finally:
        for process in started:
            process.kill()
            process.communicate()
    assert sorted(accepted(fde)) == sorted([*(f"M{n}" for n in range(1, 13)), "retro"])
    assert "expired" in fde("log", "acme").out
    assert all(fde.read(f"m{n}") == "good" for n in range(1, 13))


def review(machine, verdict, subject="architecture", **env):
    agent = worker(machine, **{subject: f'echo "{verdict}" > "$OUTPUT"'})
    return [item["outcome"] for item in machine.json("work", "--once", "--worker", agent, **env)["handled"]]


@pytest.mark.slow
def test_required_review_is_independent_and_a_new_hash_starts_a_new_round(fde, other):
    reach(fde, "architecture")
    fde("review", "acme", "--different-model")
    put(fde, "architecture", ARCHITECTURE)
    fde("approve", "acme", "architecture", "--by", "Client", FDE_MODEL="alpha")
    assert codes(fde) == ["unreviewed"]
    assert fde.error("review", "acme", "architecture", "--reviewer", "ada")["code"] == "not-independent"
    for round, (model, left) in enumerate([("alpha", "unreviewed"), ("", "unreviewed"), ("beta", "approval-stale")]):
        put(fde, "architecture", ARCHITECTURE + f"\nRound {round}.\n")
        fde("review", "acme", "architecture", "--reviewer", "bo", FDE_MODEL="alpha")
        assert codes(fde)[0] == "review-pending"
        assert review(other, "approve", FDE_MODEL=model) == ["submitted"]
        assert (collect(fde), codes(fde)[0]) == ([("architecture", "approved")], left)


@pytest.mark.slow
def test_requested_changes_to_a_milestone_go_back_to_its_author(fde, other, tmp_path, store):
    cy = Machine(tmp_path, store, "cy")
    reach(fde, "build", plan=PLAN[: PLAN.index("### M2")].replace("Delivers: N1", "Delivers: N1, N2"))
    for machine in (other, cy):
        machine("trust", "acme", "--yes")
    fde("review", "acme", "--require", "--reviewer", "bo", "--reviewer", "cy")
    for script, verdict in (("echo good > m1", "changes: handle zero"), ("echo good, zero > m1", "approve")):
        fde("run", "acme", "--worker", "bus:bo")
        assert work(other, M1=script) == ["submitted"]
        assert fde.json("run", "acme")["next"]["kind"] == "collect"
        assert review(cy, verdict, "M1") == ["submitted"]
        collect(fde)
    assert "cy asked for changes to M1: handle zero" in prompt(other, "M1:1")
    assert (codes(fde), fde.read("m1")) == ([], "good, zero\n")


def test_checkpoints_are_written_and_the_newest_of_any_agent_is_shown(fde, store, bo):
    latest = store / "team/fde/member/ada/continuity/fde-acme/latest.json"
    reach(fde, "architecture")
    assert "in architecture" in json.loads(latest.read_text())["objective"]
    (ticket,) = delegate(fde)
    fde("park", "acme", "--next", "Chase bo", "--question", "Which till?")
    saved = json.loads(latest.read_text())
    assert (saved["schema"], saved["next_actions"][0]) == ("coord.teams.continuity.v1", "Chase bo")
    assert ticket in fde("resume", "acme").out

    latest.write_text(json.dumps(saved | {"created_at": f"{datetime.now(UTC) - timedelta(hours=5):%FT%TZ}"}))
    assert "By ada, 5 hour(s) old" in fde("resume", "acme").out
    checkpoints.save(bo, "fde-acme", "Halfway", [], ["Draw the diagram"], [], [])
    tickets.respond(bo, ticket, "failed", "No time")
    brief = fde("resume", "acme").out
    assert ("By bo, under an hour old" in brief, "Draw the diagram" in brief, ticket in brief) == (True, True, False)
    fde("run", "acme")
    assert fde.json("resume", "acme")["checkpoint"]["agent"] == "ada"


def test_a_stash_survives_a_reset_and_a_mismatch_writes_nothing(fde, other, store):
    fde.write("run.sh", "echo hi\n").chmod(0o755)
    assert fde.error("stash", "push", "run.sh", fde.write(".env", "A=1"))["code"] == "secret"
    fde("stash", "push", "run.sh")
    assert other("stash", "list", "--agent", "ada").out == "run.sh\t8\n"
    other("stash", "pull", "--agent", "ada")
    assert subprocess.check_output(["sh", "-c", "./run.sh"], cwd=other.folder) == b"hi\n"
    (store / "team/fde/_coord/agents/ada/stash/run.sh").write_text("echo changed\n")
    assert other.error("stash", "pull", "--agent", "ada", "--dir", "again")["code"] == "corrupt"
    assert not (other.folder / "again/run.sh").exists()


@needs_peer
def test_the_real_coord_engine_takes_part_unchanged(fde, other, account):
    def real(*arguments):
        done = coord(account.sign_in(other.home), "bo", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    reach(fde, "architecture")
    (given,) = fde.json("delegate", "acme", "--to", "bo")["delegated"]
    ticket = given["ticket"]
    assert ticket in real("queue", "fde")
    real("task", "update", "fde", ticket, "--status", "active")
    real("task", "block", "fde", ticket, "--on-user", "Which region?")
    assert collect(fde) == [("architecture", "question")]
    fde("answer", "acme", "Q1", "Europe")
    account.put(f"fde/handback/{given['attempt']}/architecture.md", ARCHITECTURE.encode())
    real("respond", "fde", ticket, "--outcome", "submitted", "--evidence", "Model: beta")
    assert collect(fde) == [("architecture", "accepted")]

    (asked,) = fde.json("review", "acme", "brief", "--reviewer", "bo")["requested"]
    real(
        "review", "verdict", "fde", "fde-acme-brief", "--head", asked["head"], "--verdict", "approve", "--note", "Fine"
    )
    assert collect(fde) == [("brief", "approved")]

    fde("park", "acme", "--next", "Get it approved")
    assert "Get it approved" in real("continuity", "resume", "fde", "ada", "fde-acme")
    real("continuity", "snapshot", "fde", "bo", "fde-acme", "--objective", "Carry on", "--next", "Ring the client")
    assert "Ring the client" in fde("resume", "acme").out

    fde("stash", "push", fde.write("run.sh", "echo hi\n"), "--agent", "bo")
    real("stash", "pull", "fde", "--dest", str(other.folder))
    assert other.read("run.sh") == "echo hi\n"
    real("reconcile", "fde")
