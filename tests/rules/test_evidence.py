import pytest

from fde_engine.rules import evidence
from tests.acme import ARCHITECTURE, PLAN
from tests.rules.builder import at, commit_of

PASS, FAIL = {"passed": True}, {"passed": False}
OLD, REFUSED = {"tree": "old"}, {"tree": "refused", "landed": False}


def standing(acme, id):
    engagement = acme.engagement
    return evidence.standing(engagement, engagement.by_id[id])


@pytest.mark.parametrize(("phase", "id"), [("prototype", "V1"), ("build", "M1")])
@pytest.mark.parametrize(
    ("results", "status"),
    [
        ([], "pending"),
        ([PASS], "passed"),
        ([FAIL], "failed"),
        ([PASS, FAIL], "failed"),
        ([FAIL, PASS], "passed"),
        ([PASS | OLD], "outdated"),
        ([FAIL | OLD], "failed"),
        ([PASS, FAIL | OLD], "passed"),
        ([FAIL, PASS | OLD], "failed"),
        ([PASS | REFUSED], "outdated"),
        ([FAIL | REFUSED], "failed"),
        ([PASS, FAIL | REFUSED], "passed"),
        ([PASS | OLD, FAIL | REFUSED], "outdated"),
        ([PASS | {"landed": False}], "outdated"),
    ],
)
def test_the_latest_result_on_the_present_code_decides(phase, id, results, status):
    acme = at(phase).commit("present")
    for result in results:
        acme.result(id, **result)
    assert acme.statuses[id] == status


def test_a_commit_outdates_the_checks_until_they_pass_on_it_or_it_is_undone():
    acme = at("prototype").finish_phase().commit("later")
    assert acme.codes == ["outdated", "outdated", "approval-stale"]
    assert acme.fork().commit("prototype").codes == []
    assert acme.result("V1", "V2").codes == []


def test_this_machine_s_own_code_is_what_is_judged():
    assert at("build").finish_phase().on_this_machine(tree="mine").codes == ["outdated", "outdated"]


def test_the_build_outdates_no_check_but_a_later_failure_counts():
    acme = at("build").commit("first")
    assert acme.statuses["V1"] == "passed"
    assert acme.result("V1", passed=False).commit("second").statuses["V1"] == "failed"
    assert acme.result("V1").statuses["V1"] == "passed"


def test_going_back_to_the_prototype_judges_the_checks_on_the_present_code():
    assert at("build").commit("first").move("prototype").statuses["V1"] == "outdated"


def test_no_milestone_stands_as_passed_while_two_machines_code_has_diverged():
    acme = at("build")
    other = acme.fork().commit("theirs").result("M2")
    acme.commit("ours").result("M1").hear(other)
    assert acme.statuses == {"V1": "passed", "V2": "passed", "M1": "outdated", "M2": "outdated"}
    assert acme.commit("merged").result("M1", "M2").codes == []


def test_an_edit_makes_stale_only_the_items_that_it_touches():
    acme = at("retro").move("build").edit("architecture", "Take an order", "Take an order by phone")
    assert acme.statuses == {"V1": "passed", "V2": "stale", "M1": "stale", "M2": "passed"}
    assert standing(acme, "M1").changed == ("N1",)
    acme.write("architecture", ARCHITECTURE).write("plan", PLAN.replace("good m2", "better m2").replace("###", "##"))
    assert acme.statuses == {"V1": "passed", "V2": "passed", "M1": "passed", "M2": "stale"}
    assert standing(acme, "M2").changed == ("M2",)


def test_a_pass_before_any_work_stays_flagged_until_the_milestone_changes():
    acme = at("build").result("M1", before_work=True).finish_phase()
    assert [standing(acme, id).flagged for id in ("M1", "M2")] == [True, False]
    assert not standing(acme.edit("plan", "good m1", "better m1").result("M1"), "M1").flagged


def test_the_commit_that_built_a_milestone_is_not_one_on_which_it_was_run_again():
    acme = at("build").finish_phase().commit("later").result("M1", rerun=True)
    assert evidence.built_commit(acme.engagement, "M1") == commit_of("built")
    assert evidence.built_commit(acme.engagement, "V1") is None
    assert evidence.built_commit(acme.edit("plan", "good m1", "better m1").engagement, "M1") is None


@pytest.mark.parametrize(
    ("after", "order"),
    [
        ({10: "", 2: "", 1: ""}, ["M1", "M2", "M10"]),
        ({1: "M3", 2: "", 3: ""}, ["M2", "M3", "M1"]),
        ({1: "M9", 2: "M1"}, ["M1", "M2"]),
        ({2: "M1", 1: "M2"}, ["M2", "M1"]),
    ],
)
def test_milestones_come_after_their_predecessors_and_then_by_number(after, order):
    plan = "".join(f"### M{number}: Piece\n- After: {earlier}\n" for number, earlier in after.items())
    assert list(at("plan").write("plan", plan).statuses) == order


@pytest.mark.parametrize(
    ("details", "words"),
    [
        ({"exit_code": 3}, "exit 3"),
        ({"exit_code": 0}, "exit 0, but it ran no test"),
        ({"timed_out": True, "seconds": 60.2}, "timed out after 60 s"),
        ({"attested_by": "Owner"}, "manual check, attested by Owner"),
    ],
)
def test_a_failure_says_how_it_came_about(details, words):
    acme = at("prototype").commit("first").result("V1", passed=False, **details)
    assert f"V1 (The real orders fit) failed ({words})." in [blocker.message for blocker in acme.blockers]
