import json

import pytest

from tests import acme
from tests.acme import PLAN, calls, prompt, put, reach, statuses, worker


def run(fde, *arguments, **scripts):
    return fde.json("run", "acme", "--worker", worker(fde, **scripts), *arguments)


@pytest.mark.slow
def test_a_worker_takes_an_idea_to_a_complete_retro_stopping_only_for_people(fde):
    assert run(fde, "--idea", "Count orders")["next"]["kind"] == "interview"
    fde("answer", "acme", "--file", fde.write("answers.md", acme.ANSWERS))
    for gate in ("architecture", "plan", "verification"):
        waiting = run(fde, "--idea", "Count orders")
        assert (waiting["state"], waiting["next"]["kind"], waiting["next"]["id"]) == ("waiting", "approve", gate)
        fde("approve", "acme", gate, "--by", "Client")
    assert run(fde)["state"] == "complete"
    assert calls(fde) == ["brief:1", "architecture:1", "plan:1", "prototype:1", "M1:1", "M2:1", "retro:1"]
    code = fde.folder / "acme"
    assert fde.git("ls-files", cwd=code).split() == ["m1", "m2", "spike"]
    assert len(fde.git("branch", cwd=code).splitlines()) == len(fde.git("worktree", "list", cwd=code).splitlines()) == 1
    assert "Count orders" in prompt(fde, "brief:1")
    assert "Answer 3." in prompt(fde, "architecture:1")
    assert "grep -q good m1" in prompt(fde, "M2:1")


def test_a_worker_gets_the_task_file_the_documents_and_the_scaffold(fde):
    reach(fde, "architecture")
    look = 'cp "$FDE_TASK" "$HERE/task"; cp "$OUTPUT" "$HERE/given"; cp -r documents "$HERE"'
    fde("run", "acme", "--worker", worker(fde, architecture=look), FDE_ATTEMPTS=1)
    seen = fde.root / "worker"
    task = json.loads((seen / "task").read_text())
    assert list(task) == [
        "engagement",
        "kind",
        "id",
        "attempt",
        "documents",
        "output",
        "resources",
        "code",
        "question",
        "commit_message",
    ]
    assert list(task.values())[:4] == ["acme", "document", "architecture", 1]
    assert (seen / "given").read_text() == fde.read("fde/acme/architecture.md")
    assert "Answer 1." in (seen / "documents/interview/findings.md").read_text()


@pytest.mark.parametrize(("phase", "task"), [("intake", "brief"), ("prototype", "prototype"), ("build", "M1")])
@pytest.mark.slow
def test_a_worker_that_exits_0_having_done_nothing_fails_up_to_the_cap(fde, phase, task):
    reach(fde, phase)
    for _ in range(2):
        result = run(fde, **{task: "true"})
        assert (result["phase"], result["next"]["kind"]) == (phase, "stuck")
        assert calls(fde) == [f"{task}:1", f"{task}:2", f"{task}:3"]
    (fde.root / "worker" / f"{task}.sh").unlink()
    assert run(fde, "--retry", task.lower())["next"]["kind"] != "stuck"


def test_a_retry_is_told_why_the_last_attempt_failed(fde):
    reach(fde, "plan")
    script = 'if [ $ATTEMPT = 1 ]; then sed s/Accept/Acept/ "$HERE/plan.md"; else cat "$HERE/plan.md"; fi > "$OUTPUT"'
    assert run(fde, plan=script)["next"]["kind"] == "approve"
    assert "plan.md:15: M1 has an unknown field, 'Acept'. Did you mean '- Accept: ...'?" in prompt(fde, "plan:2")


@pytest.mark.slow
def test_a_later_milestone_that_breaks_an_earlier_one_is_refused(fde):
    reach(fde, "build")
    result = run(fde, M2="echo good > m2; echo broken > m1")
    assert result["next"]["kind"] == "stuck"
    assert (fde.read("m1"), (fde.folder / "m2").exists()) == ("good", False)
    assert statuses(fde)["M1"] == "passed"
    assert "It breaks a milestone that was done. M1 failed" in prompt(fde, "M2:2")


def test_a_worker_cannot_approve_its_own_work(fde):
    reach(fde, "architecture")
    script = 'cp "$HERE/architecture.md" "$OUTPUT"; fde-engine approve acme architecture --by Me 2> "$HERE/said"; true'
    assert run(fde, architecture=script)["next"]["kind"] == "approve"
    assert "cannot approve" in (fde.root / "worker/said").read_text()


@pytest.mark.slow
def test_a_worker_out_of_quota_gives_way_and_spends_no_attempt(fde):
    reach(fde, "build")
    tired = worker(fde, "tired", M1="exit 75")
    assert fde.json("run", "acme", "--worker", tired)["halted"] == "quota"
    also_tired = worker(fde, "also", M1="exit 75")
    order = ("--worker", tired, "--worker", "cmd:./nowhere.sh", "--worker", also_tired, "--worker", worker(fde))
    done = fde("run", "acme", *order, FDE_ATTEMPTS=1)
    assert "acme: complete" in done.out
    assert "Cannot start cmd:./nowhere.sh" in done.err
    assert (calls(fde, "tired"), calls(fde, "also"), calls(fde)) == (["M1:1"], ["M1:1"], ["M1:1", "M2:1", "retro:1"])


@pytest.mark.slow
def test_a_worker_that_hangs_crashes_or_is_missing(fde):
    reach(fde, "intake")
    assert fde.error("run", "acme", "--worker", "cmd:./nowhere.sh")["code"] == "worker-missing"
    fde("run", "acme", "--worker", "nobody", code=2)
    script = "if [ $ATTEMPT = 1 ]; then sleep 300; else echo no luck; exit 9; fi"
    fde("run", "acme", "--worker", worker(fde, brief=script), FDE_WORKER_TIMEOUT=2)
    assert "timed out after 2 s" in prompt(fde, "brief:2")
    assert "exited with 9.\nno luck" in prompt(fde, "brief:3")


@pytest.mark.slow
def test_work_lands_on_the_current_branch_and_leaves_uncommitted_work_alone(fde):
    reach(fde, "build")
    fde.git("switch", "--quiet", "-c", "feature")
    fde.write("spike", "my edit")
    fde.write("staged", "my staged file")
    fde.git("add", "staged")
    assert run(fde)["state"] == "complete"
    assert fde.git("ls-tree", "--name-only", "feature").split() == ["m1", "m2", "spike"]
    assert fde.git("ls-tree", "--name-only", "trunk").split() == ["spike"]
    assert fde.git("status", "--porcelain").split("\n") == ["M spike", "A  staged"]
    assert fde.read("spike") == "my edit"


@pytest.mark.slow
def test_accepted_work_waits_rather_than_overwrite_the_user_s_file(fde):
    reach(fde, "build")
    fde.write("m1", "mine")
    assert fde.error("run", "acme", "--worker", worker(fde))["code"] == "cannot-land"
    assert fde.read("m1") == "mine"
    (fde.folder / "m1").unlink()
    assert run(fde)["state"] == "complete"
    assert calls(fde).count("M1:1") == 1


@pytest.mark.slow
def test_work_is_judged_merged_with_what_the_user_committed_meanwhile(fde):
    reach(fde, "build")
    git = "git -c user.name=U -c user.email=u@example.com"
    commit = f"cd {fde.folder} && echo mine > $1 && git add $1 && {git} commit -qm U"
    script = f"mine() ({commit}); echo good > m1; if [ $ATTEMPT = 1 ]; then mine m1; else mine notes; fi"
    assert run(fde, M1=script)["state"] == "complete"
    assert "<<<<<<<" in prompt(fde, "M1:2")
    assert (fde.read("m1"), fde.read("notes")) == ("good\n", "mine\n")


@pytest.mark.slow
def test_the_engine_s_commit_leaves_out_caches_secrets_and_what_set_up_made(fde):
    reach(fde, "build", plan=PLAN + "\n### S1: Build\n- Run: `touch artefact`\n")
    script = """
        test -f artefact && echo good > m1
        mkdir -p .venv web/node_modules __pycache__
        touch .venv/a web/node_modules/b __pycache__/c.pyc .env server.pem tokenizer.py .env.example
        git add -f .env && git -c user.name=W -c user.email=w@example.com commit -qm 'My own words'
    """
    assert run(fde, M1=script)["state"] == "complete"
    assert fde.git("ls-files").split() == [".env.example", "m1", "m2", "spike", "tokenizer.py"]
    assert ".env\n" not in fde.git("log", "--name-only", "--format=") + "\n"
    assert "My own words" in fde.git("log")


def test_work_that_passes_only_by_a_file_left_out_is_refused(fde):
    reach(fde, "build", plan=PLAN.replace("grep -q good m1", "test -f .env"))
    assert run(fde, M1="touch .env m1")["next"]["kind"] == "stuck"


def test_an_accept_command_that_passed_before_any_work_is_flagged(fde):
    reach(fde, "build", plan=PLAN.replace("grep -q good m1", "true"))
    result = run(fde)
    assert result["warnings"] == ["The Accept command of M1 passed before any work was done, so it may prove nothing."]
    assert "passed before any work" in fde.read("fde/acme/build/log.md")


@pytest.mark.slow
def test_milestones_run_in_dependency_order_and_a_stuck_one_holds_up_only_its_own(fde):
    third = (
        "\n### M3: Print\n- Delivers: N2\n- Accept: `test -f m3`\n\n### M4: Post\n- Delivers: N2\n- Accept: `false`\n"
    )
    reach(fde, "build", plan=PLAN.replace("- Delivers: N1", "- Delivers: N1\n- After: M4") + third)
    fde("run", "acme", "--worker", worker(fde, M3="touch m3"), FDE_ATTEMPTS=1)
    assert calls(fde) == ["M3:1", "M4:1"]


def test_a_stale_approval_stops_dispatch(fde):
    reach(fde, "build")
    put(fde, "plan", PLAN + "\nA late thought.\n")
    assert run(fde)["next"]["kind"] == "approve"
    assert calls(fde) == []


def test_only_the_milestone_that_was_edited_is_built_again(fde):
    reach(fde, "retro")
    fde("phase", "acme", "build")
    put(fde, "plan", PLAN + "\nShow a total too.\n")
    fde("approve", "acme", "plan", "--by", "Client")
    assert run(fde)["state"] == "complete"
    assert calls(fde) == ["M2:1", "retro:1"]


def test_with_only_manual_checks_a_prototype_is_still_built_first(fde):
    reach(fde, "prototype", plan=PLAN.replace("- Run:", "- Manual:"))
    assert run(fde)["next"]["kind"] == "attest"
    assert calls(fde) == ["prototype:1"]


def test_without_a_worker_run_says_what_to_do_and_verifies_what_was_committed(fde):
    reach(fde, "prototype")
    step = fde.json("run", "acme")["next"]
    assert (step["kind"], step["command"]) == ("prototype", "fde-engine verify acme")
    assert "grep -q good spike" in step["instructions"]
    fde.commit(spike="good")
    assert fde.json("run", "acme")["next"]["id"] == "verification"


def test_a_second_run_of_the_same_engagement_is_refused(fde):
    reach(fde, "intake")
    fde("run", "acme", "--worker", worker(fde, brief='fde-engine run acme 2> "$HERE/said"'), FDE_ATTEMPTS=1)
    assert "Another fde-engine process" in (fde.root / "worker/said").read_text()


@pytest.mark.parametrize(("phase", "task"), [("plan", "plan"), ("prototype", "prototype"), ("build", "plan")])
def test_the_reason_for_a_move_back_must_be_acted_on(fde, phase, task):
    reach(fde, "retro")
    fde("phase", "acme", phase, "--reason", "It crashes on zero")
    result = fde.json("run", "acme", "--worker", worker(fde, **{task: "true"}), FDE_ATTEMPTS=1)
    assert (result["phase"], result["next"]["kind"]) == (phase, "stuck")
    assert "It crashes on zero" in prompt(fde, f"{task}:1")


def test_work_is_not_started_off_a_branch_or_on_one_that_lacks_the_code(fde):
    reach(fde, "prototype")
    fde.commit(readme="Acme")
    fde.git("branch", "old")
    reach(fde, "build")
    for place in (("--detach",), ("old",)):
        fde.git("switch", "--quiet", *place)
        assert fde.error("run", "acme", "--worker", worker(fde))["code"] == "wrong-branch"
    assert fde.error("park", "acme")["code"] == "wrong-branch"
    assert calls(fde) == []


def test_a_worker_s_script_can_be_named_from_where_the_user_stands(fde):
    reach(fde, "intake")
    fde.write("agent.sh", f"cp {fde.write('mine.md', acme.BRIEF)} brief.md")
    assert fde.json("run", "acme", "--worker", "cmd:sh agent.sh")["phase"] == "interview"
