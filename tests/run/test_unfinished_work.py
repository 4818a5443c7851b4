"""Work that is cut short is where the next attempt starts, and a live run is told from a dead one."""

import signal

import pytest

from tests.acme import PLAN, prompt, reach, worker
from tests.actions.test_verify import wait_until
from tests.delegation.test_bus import INDEPENDENT, collect, delegate, work
from tests.run.held_workers import in_two_halves, let_go, outcomes, running, wait_for_halves
from tests.run.test_run import run
from tests.session.test_secrets import CREDENTIALS, KEY, RANDOM

FINISH = {id: f"test -f {id.lower()}.half && echo good > {id.lower()}" for id in ("M1", "M2")}


def take_over(machine, **scripts):
    machine("trust", "acme", "--yes")
    return run(machine, "--repo", "code", **scripts)


@pytest.mark.slow
@pytest.mark.parametrize(("how", "jobs"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_another_machine_goes_on_from_a_run_that_was_interrupted(fde, other, how, jobs):
    reach(fde, "build", plan=INDEPENDENT)
    ids = ["M1", "M2"][:jobs]
    with running(fde, "run", "acme", "--jobs", jobs, **{id: in_two_halves(id) for id in ids}) as process:
        wait_for_halves(fde, *ids)
        process.send_signal(how)
        assert process.wait(30) == 130
    assert fde.json("status", "acme")["under_way"] == []
    first = fde.json("cost", "acme")["attempts"][0]
    assert first["seconds"] is not None
    assert "Half of M1" in other("log", "acme", "--attempt", first["attempt"]).out
    assert take_over(other, **{id: FINISH[id] for id in ids})["state"] == "complete"
    assert [outcomes(other, id) for id in ids] == [["interrupted", "accepted"]] * jobs


@pytest.mark.slow
def test_a_killed_run_is_known_to_be_dead_and_its_work_is_kept(fde):
    def states():
        (listed,) = fde.json("list")
        return [listed["run"], *(fde.json(name, "acme")["under_way"][0]["state"] for name in ("status", "cost"))]

    reach(fde, "build")
    with running(fde, "run", "acme", M1=in_two_halves("M1")):
        wait_for_halves(fde, "M1")
        assert states() == ["live"] * 3
    assert states() == ["dead"] * 3
    assert "has died" in fde("status", "acme").out
    assert run(fde, M1=FINISH["M1"])["state"] == "complete"
    assert (outcomes(fde, "M1"), fde.json("list")[0]["run"]) == (["interrupted", "accepted"], None)
    assert not list(fde.home.rglob("transcript"))


@pytest.mark.slow
def test_a_document_survives_a_killed_run(fde):
    reach(fde, "architecture")
    script = 'cp "$HERE/architecture.md" "$OUTPUT"; touch "$HERE/architecture.began"; sleep 60'
    with running(fde, "run", "acme", architecture=script):
        wait_for_halves(fde, "architecture")
    assert run(fde, architecture="true")["next"]["kind"] == "approve"
    assert "cut short" in prompt(fde, "architecture:1")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "outcome"), [("exit 75", "quota"), ("sleep 60", "failed"), ('echo Which? > "$QUESTION"', "asked")]
)
def test_another_worker_starts_from_work_that_was_cut_short(fde, ending, outcome):
    reach(fde, "build")
    first = worker(fde, "first", M1=f"echo half > m1.half; rm spike; {ending}")
    fde("run", "acme", "--worker", first, FDE_WORKER_TIMEOUT=1 if outcome == "failed" else 60, FDE_ATTEMPTS=1)
    if outcome == "asked":
        fde("answer", "acme", "Q1", "That one")
    fde.commit(by_hand="meanwhile")
    finish = "test -f by_hand && test ! -f spike && test -f m1.half && echo good > m1 && echo good > spike"
    assert run(fde, M1=finish)["state"] == "complete"
    assert (outcomes(fde, "M1"), fde.read("m1.half")) == ([outcome, "accepted"], "half\n")


@pytest.mark.slow
def test_where_kept_work_overlaps_newer_code_the_newer_code_stands(fde):
    reach(fde, "build")
    run(fde, M1="echo 'good, old' > spike; echo half > m1.half; exit 75")
    fde.commit(spike="good, new")
    assert run(fde, M1=FINISH["M1"])["state"] == "complete"
    assert (fde.read("spike"), "Other code has landed" in prompt(fde, "M1:1")) == ("good, new", True)


@pytest.mark.slow
def test_kept_work_cannot_smuggle_in_a_weakened_test(fde):
    test = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert {}\n"
    suite = "### V3: The tests pass\n- Kind: suite\n- Run: `python -m unittest`\n\n### M1"
    fde.commit(**{"test_till.py": test.format("open('till').read() == 'sound'"), "till": "sound"})
    reach(fde, "build", plan=PLAN.replace("### M1", suite))
    weak = fde.write("../weak.py", test.format("True"))
    run(fde, M1=f"cp {weak} test_till.py; echo broken > till; exit 75")
    fde.env["FDE_ATTEMPTS"] = "1"
    assert run(fde, M1="echo good > m1")["next"]["kind"] == "stuck"
    assert "test_till.py" in fde("log", "acme").out and fde.read("till") == "sound"
    assert run(fde, "--retry", "M1")["state"] == "complete"  # What was refused is not handed on.


@pytest.mark.slow
def test_unfinished_code_with_a_secret_stays_on_its_machine(fde, other):
    reach(fde, "build")
    said = fde("run", "acme", "--worker", worker(fde, M1=f"echo {KEY} > m1.half; exit 75")).err
    assert "on this machine only" in said
    (kept,) = [entry["fact"] for entry in fde.json("log", "acme") if entry["kind"] == "work-kept"]
    assert kept["bundle"] is None
    assert take_over(other, M1="test ! -f m1.half && echo good > m1")["state"] == "complete"


@pytest.mark.slow
def test_an_agent_on_the_bus_keeps_its_work_over_a_question_and_a_quota(fde, other):
    reach(fde, "build")
    other("trust", "acme", "--yes")
    delegate(fde)
    assert work(other, M1='echo one > m1.half; echo Which? > "$QUESTION"') == ["asked"]
    collect(fde)
    fde("answer", "acme", "Q1", "That one")
    assert work(other, M1="echo two >> m1.half; exit 75") == ["quota"]
    assert collect(fde) == [("M1", "quota")]
    assert run(fde, M1=FINISH["M1"])["state"] == "complete"
    assert fde.read("m1.half") == "one\ntwo\n"


@pytest.mark.slow
def test_log_follows_a_running_attempt_with_no_secret_and_no_escape_code(fde):
    reach(fde, "build")
    noise = fde.write("../noise", f"\x1b[2J\x1b]0;title\x07Using {KEY}\n{CREDENTIALS['private key']}\n")
    with running(fde, "run", "acme", M1=f"cat {noise}; {in_two_halves('M1')} echo The end"):
        wait_for_halves(fde, "M1")
        attempt = fde.json("status", "acme")["under_way"][0]["attempt"]
        assert fde.json("log", "acme", "--attempt", attempt)["running"]
        with fde.spawn("log", "acme", "--attempt", attempt) as log:
            early = "".join(iter(log.stdout.readline, "Half of M1 is done\n"))
            let_go(fde)
            assert "The end\n" in log.stdout.read()
    assert "Using [redacted]" in early and not any(part in early for part in ("\x1b", "\x07", KEY, RANDOM[:8]))


@pytest.mark.slow
def test_redact_and_delete_clear_the_transcript_of_a_running_attempt(fde):
    reach(fde, "build")
    fde("decide", "acme", "Ring Mr Example first")
    with running(fde, "run", "acme", M1=f"echo Ring Mr Example; {in_two_halves('M1')}"):
        wait_for_halves(fde, "M1")
        (transcript,) = fde.home.rglob("transcript")
        wait_until(lambda: "Mr Example" in transcript.read_text())
        assert transcript.parent.parent.stat().st_mode & 0o077 == 0
        fde("redact", "acme", "--yes", STDIN=fde.write("../text", "Mr Example"))
        assert not transcript.exists()
        assert fde.json("status", "acme")["under_way"][0]["state"] == "live"
    fde("delete", "acme", "--yes")
    assert not transcript.parent.exists()
