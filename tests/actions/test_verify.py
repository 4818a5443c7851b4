import os
import time

import pytest

from tests.acme import PLAN, codes, put, reach, statuses


def with_check(command):
    return PLAN.replace("`grep -q good spike`", f"`{command}`")


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    """A zombie is gone too: in a container nothing may ever reap it."""
    try:
        os.kill(pid, 0)
        with open(f"/proc/{pid}/stat") as stat:  # noqa: PTH123
            return stat.read().split()[2] == "Z"
    except (ProcessLookupError, FileNotFoundError):
        return True


def test_a_result_holds_the_exit_code_output_commit_and_item_hash(fde, store):
    reach(fde, "prototype", plan=with_check("echo to stdout; echo to stderr >&2; exit 4"))
    commit = fde.commit(spike="good")
    assert not fde.json("verify", "acme", code=1)["passed"]
    result = fde.json("status", "acme")["checks"][0]["result"]
    assert (result["exit_code"], result["commit"]) == (4, commit)
    assert result["tree"] == fde.git("rev-parse", "HEAD^{tree}")
    assert (store / "fde/journals/acme/blobs" / result["output"]).read_text() == "to stdout\nto stderr\n"
    record = fde.read("fde/acme/prototype/verification.md")
    assert all(part in record for part in ("V1 failed", "V2 passed", commit, result["item_hash"], "to stderr"))


@pytest.mark.parametrize(("ending", "timed_out"), [("wait", True), ("true", False)])
@pytest.mark.slow
def test_a_command_loses_its_whole_process_group(fde, ending, timed_out):
    pid = fde.root / "pid"
    reach(fde, "prototype", plan=with_check(f"sleep 300 & echo $! > {pid}; {ending}"))
    fde.commit(spike="good")
    result = fde.json("verify", "acme", "V1", code=int(timed_out), FDE_COMMAND_TIMEOUT=2)["results"][0]
    assert result["timed_out"] is timed_out
    wait_until(lambda: is_gone(int(pid.read_text())))


def test_a_command_does_not_outlive_an_engine_that_is_killed(fde):
    pid = fde.root / "pid"
    reach(fde, "prototype", plan=with_check(f"sleep 300 & echo $! > {pid}; wait"))
    fde.commit(spike="good")
    with fde.spawn("verify", "acme") as engine:
        wait_until(lambda: pid.exists() and pid.read_text())
        engine.kill()
    wait_until(lambda: is_gone(int(pid.read_text())))


@pytest.mark.slow
def test_a_flood_of_output_keeps_both_ends(fde):
    reach(fde, "prototype", plan=with_check("echo first; yes | head -c 5000000; printf '\\377last'"))
    fde.commit(spike="good")
    output = fde.json("verify", "acme", "V1")["results"][0]["output"]
    assert output.startswith("first\n")
    assert output.endswith("\ufffdlast")
    assert "bytes left out" in output
    assert len(output) < 70_000


@pytest.mark.parametrize("path", ["spike", "new.py"])
def test_uncommitted_changes_are_refused(fde, path):
    reach(fde, "prototype")
    fde.commit(spike="bad")
    fde.write(path, "good")
    error = fde.error("verify", "acme")
    assert (error["code"], path in error["message"]) == ("uncommitted", True)


def test_an_ignored_file_cannot_make_a_check_pass(fde):
    reach(fde, "prototype")
    fde.commit(**{".gitignore": "spike"})
    fde.write("spike", "good")
    assert not fde.json("verify", "acme", code=1)["passed"]


def test_the_mirror_and_the_sources_are_no_change_to_the_code(fde):
    reach(fde, "prototype")
    fde("add", "acme", fde.write("deck.txt", "Our deck"))
    fde("init", "second")
    fde.commit(spike="good")
    fde("verify", "acme")
    fde.git("add", "--force", "fde")
    fde.git("commit", "-m", "Keep the mirrors")
    fde("decide", "acme", "This rewrites the findings")
    assert statuses(fde)["V1"] == "passed"
    fde("verify", "acme")


@pytest.mark.slow
def test_a_commit_outdates_the_checks_that_passed_before_it(fde):
    reach(fde, "prototype")
    fde.commit(spike="good")
    fde("verify", "acme")
    fde("approve", "acme", "verification", "--by", "Client")
    fde.commit(spike="good still")
    assert fde.error("phase", "acme", "build")["blockers"][0]["code"] == "outdated"
    fde("verify", "acme")
    fde("phase", "acme", "build")


def test_a_plan_s_commands_run_only_where_they_are_trusted(fde, other):
    ran = fde.root / "ran"
    reach(fde, "prototype", plan=with_check(f"touch {ran}"))
    other.commit(spike="good")
    assert other.error("verify", "acme")["code"] == "untrusted"
    assert other.json("run", "acme", "--worker", "cmd:true")["next"]["kind"] == "trust"
    assert f"V1: touch {ran}" in other("trust", "acme", code=1).err
    assert not ran.exists()
    other("trust", "acme", "--yes")
    other("verify", "acme")
    assert ran.exists()

    put(fde, "plan", with_check("touch something-else"))
    fde("approve", "acme", "plan", "--by", "Client")
    assert other.error("verify", "acme")["code"] == "untrusted"


def test_a_command_cannot_hide_behind_terminal_codes(fde):
    reach(fde, "plan")
    put(fde, "plan", with_check("touch hidden \x1b[2K\x1b[8m true"))
    assert "V1: touch hidden \\x1b[2K" in fde("approve", "acme", "plan", "--by", "Client").out


def test_a_manual_check_is_attested_and_labelled_so(fde):
    reach(fde, "prototype", plan=PLAN.replace("Run: `test -f spike`", "Manual: watch the owner install it"))
    fde.commit(spike="good")
    assert fde.error("verify", "acme", "V2")["code"] == "manual"
    assert fde.error("attest", "acme", "V1", "--by", "Owner")["code"] == "not-manual"
    fde("verify", "acme")
    assert fde.json("next", "acme")["kind"] == "attest"
    fde("attest", "acme", "V2", "--by", "Owner", "--failed", "--note", "No admin rights")
    assert "No admin rights" in fde.json("status", "acme")["failures"][0]
    fde("attest", "acme", "v2", "--by", "Owner")
    assert codes(fde) == ["unapproved"]
    for text in (fde.read("fde/acme/prototype/verification.md"), fde("resume", "acme").out):
        assert "manual check, attested by Owner" in text


def test_set_up_runs_first_and_its_failure_fails_the_check(fde):
    reach(fde, "prototype", plan=with_check("test -f built") + "\n### S1: Build\n- Run: `cp spike built`\n")
    fde.commit(other="x")
    assert "set-up step S1 failed" in fde("verify", "acme", "V1", code=1).out
    fde.commit(spike="good")
    fde("verify", "acme")
    assert not (fde.folder / "built").exists()


def test_an_accept_command_that_passes_on_the_prototype_is_flagged(fde):
    reach(fde, "build", plan=PLAN.replace("grep -q good m1", "true"))
    fde("verify", "acme", "M1")
    assert [milestone["flagged"] for milestone in fde.json("status", "acme")["milestones"]] == [True, False]


def test_verify_says_what_it_lacks(fde):
    reach(fde, "plan")
    assert fde.error("verify", "acme")["code"] == "too-early"
    reach(fde, "prototype")
    assert fde.error("verify", "acme")["code"] == "no-repo"
    assert fde.error("verify", "acme", "V9")["code"] == "unknown-item"
    assert fde.error("verify", "acme", "M1")["code"] == "too-early"


def test_a_block_of_commands_fails_with_its_first_failing_line(fde):
    reach(fde, "prototype", plan=PLAN.replace("`grep -q good spike`", "\n  ```sh\n  cat absent\n  echo done\n  ```"))
    fde.commit(spike="good")
    assert not fde.json("verify", "acme", "V1", code=1)["passed"]


@pytest.mark.slow
def test_a_test_file_with_no_tests_builds_nothing(fde):
    reach(fde, "build", plan=PLAN.replace("grep -q good m1", "python -m unittest test_m1 || test $? = 5"))
    fde.commit(**{"test_m1.py": "# To come.\n"})
    assert "M1 failed (exit 0, but it ran no test)" in fde("verify", "acme", "M1", code=1).out
    fde.commit(**{"test_m1.py": "import unittest\nclass T(unittest.TestCase):\n def test(self): assert 1\n"})
    fde("verify", "acme", "M1")


@pytest.mark.slow
def test_a_check_reads_a_source_on_any_machine_and_a_failure_names_what_it_lacked(fde, other):
    reach(fde, "intake")
    fde("add", "acme", fde.write("orders é.csv", "good"))
    plan = PLAN.replace("good spike", 'good "$FDE_SOURCES/orders é.csv"')
    reach(fde, "prototype", plan=plan.replace("test -f spike", 'cat "orders é.csv" "$SHOP/till"'))
    fde.commit(spike="good")
    done = fde("verify", "acme", code=1)
    assert "[SHOP is not set on this machine]" in done.out and "orders é.csv is not committed" in done.err
    other("resume", "acme", "--checkout", ".")
    other("trust", "acme", "--yes")
    other("verify", "acme", "V1")


@pytest.mark.slow
def test_mending_an_accept_command_does_not_flag_the_work_done_before(fde):
    reach(fde, "build", plan=PLAN.replace("good m1", "good m11"))
    fde.commit(m1="good", m2="good")
    fde("verify", "acme", "M1", code=1)
    fde("phase", "acme", "plan")
    reach(fde, "build")
    fde("verify", "acme", "M1")
    assert fde.json("status", "acme")["warnings"] == []
