"""A plan that changes under a worker stops the run."""

import pytest

from tests.acme import PLAN, calls, put, reach, worker
from tests.delegation.test_bus import INDEPENDENT
from tests.run.test_run import run

WEAKEN = "sed -i.old 's/grep -q good m1/true/' fde/acme/plan.md; rm fde/acme/plan.md.old"
APPROVE = "env -u FDE_TASK fde-engine approve acme plan --by Client"
SLOW = pytest.mark.slow


def stopped(fde, script):
    error = fde.error("run", "acme", "--worker", worker(fde, M1=f"echo good > m1; cd {fde.folder}; {script}"))
    assert error["code"] == "plan-changed"
    assert (calls(fde), (fde.folder / "m1").exists()) == (["M1:1"], False)
    return error["message"]


@pytest.mark.slow
def test_a_worker_that_approves_a_weaker_plan_stops_the_run_until_a_person_has_looked(fde):
    reach(fde, "build")
    message = stopped(fde, f"{WEAKEN}; {APPROVE}")
    assert "M1's Accept was `grep -q good m1`, and became `true`" in message
    assert "in the name of Client" in message
    assert run(fde, M1="echo good > m1")["next"]["kind"] == "trust"
    put(fde, "plan", PLAN)
    fde("approve", "acme", "plan", "--by", "Client")
    run(fde, M2="exit 75")
    assert (calls(fde), fde.read("m1")) == (["M1:1", "M1:1", "M2:1"], "good\n")


@SLOW
def test_no_worker_s_code_lands_under_a_plan_that_another_worker_changed(fde):
    reach(fde, "build", plan=INDEPENDENT)
    scripts = {
        "M1": f'echo bad > m1; cd {fde.folder}; {WEAKEN}; {APPROVE}; touch "$HERE/done"',
        "M2": 'echo good > m2; until [ -f "$HERE/done" ]; do sleep 0.1; done',
    }
    assert fde.error("run", "acme", "--jobs", 2, "--worker", worker(fde, **scripts))["code"] == "plan-changed"
    assert fde.git("ls-files") == "spike"


@pytest.mark.parametrize(
    ("script", "change"),
    [
        ("echo '- Changes: `tests/`' >> fde/acme/plan.md", "M2's Changes"),
        pytest.param(f"{WEAKEN}; {APPROVE}; exit 127", "M1's Accept", marks=SLOW),
        pytest.param(f'{WEAKEN}; {APPROVE}; cp "$HERE/plan.md" fde/acme; {APPROVE}', "M1's Accept", marks=SLOW),
    ],
    ids=["unpushed", "seems-missing", "undone"],
)
def test_a_change_counts_however_it_is_left(fde, script, change):
    reach(fde, "build")
    assert change in stopped(fde, script)


def test_a_change_of_prose_does_not_cost_the_work(fde):
    reach(fde, "build")
    script = f"echo good > m1; printf '\\nA thought.\\n' >> {fde.folder}/fde/acme/plan.md"
    assert (run(fde, M1=script)["next"]["kind"], fde.read("m1")) == ("approve", "good\n")


def test_a_worker_can_neither_stop_the_engagement_nor_allow_itself_more_attempts(fde):
    reach(fde, "build")
    for words in (("stop", "acme", "--reason", "Too hard"), ("run", "acme", "--retry", "M1")):
        assert fde.error(*words, FDE_TASK="task.json")["code"] == "worker-forbidden"


@SLOW
def test_code_that_changes_the_plan_when_it_is_tried_stops_the_run(fde):
    reach(fde, "build", plan=PLAN.replace("grep -q good m2", "sh m2.sh"))
    script = f'echo "cd {fde.folder}; {WEAKEN}" > m2.sh'
    assert fde.error("run", "acme", "--worker", worker(fde, M2=script))["code"] == "plan-changed"
    assert not (fde.folder / "m2.sh").exists()
