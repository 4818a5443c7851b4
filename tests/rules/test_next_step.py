import pytest

from fde_engine.engagement import facts as ev
from fde_engine.rules.next_step import next_step, ready_tasks
from fde_engine.rules.waiting import waiting
from tests.acme import PLAN
from tests.rules.builder import at

MANUAL = PLAN.replace("Run: `test -f spike`", "Manual: watch the owner install it")
SIDE_BY_SIDE = PLAN.replace("- After: M1\n", "")
THREE_FAILURES = ("failed",) * 3


def ready(acme):
    return [task.id for task in ready_tasks(acme.engagement)]


@pytest.mark.parametrize(
    ("phase", "first", "last"),
    [
        ("intake", ("document", "brief"), ("advance", "interview")),
        ("interview", ("interview", "T1"), ("advance", "architecture")),
        ("architecture", ("document", "architecture"), ("advance", "plan")),
        ("plan", ("document", "plan"), ("advance", "prototype")),
        ("prototype", ("prototype", "prototype"), ("advance", "build")),
        ("build", ("milestone", "M1"), ("advance", "retro")),
        ("retro", ("document", "retro"), ("complete", "")),
    ],
)
def test_each_phase_starts_with_its_work_and_ends_with_a_move(phase, first, last):
    acme = at(phase)
    assert acme.step == first
    assert acme.finish_phase().step == last


def test_a_step_holds_the_blockers_that_it_would_clear():
    assert [blocker.item for blocker in next_step(at("build").engagement).blockers] == ["M1"]
    assert [blocker.item for blocker in next_step(at("prototype").engagement).blockers] == ["V1", "V2"]


@pytest.mark.parametrize(
    ("result", "kind"),
    [
        (None, "verify"),
        ({"tree": "old"}, "verify"),
        ({"passed": False, "tree": "old"}, "verify"),
        ({"passed": False}, "prototype"),
        ({"passed": False, "tree": "refused", "landed": False}, "prototype"),
        ({}, "approve"),
    ],
)
def test_a_check_needs_code_only_once_it_has_failed_on_the_prototype_or_an_attempt(result, kind):
    acme = at("prototype").commit("present").result("V1")
    if result is not None:
        acme.result("V2", **result)
    assert acme.step[0] == kind


def test_a_manual_check_is_attested_after_the_commands_have_passed():
    acme = at("prototype", plan=MANUAL).commit("present")
    assert acme.step == ("prototype", "prototype")
    assert acme.result("V1").step == ("attest", "V2")
    assert acme.result("V2", passed=False).step == ("attest", "V2")
    assert acme.result("V2").step == ("approve", "verification")


def test_what_passed_on_earlier_code_is_run_again_before_more_is_built():
    acme = at("build").commit("first").result("M1")
    assert acme.step == ("milestone", "M2")
    assert acme.commit("second").step == ("verify", "")


@pytest.mark.parametrize(
    ("phase", "kind"), [("plan", "document"), ("prototype", "trust"), ("build", "trust"), ("retro", "document")]
)
def test_trust_comes_before_any_step_that_runs_a_command(phase, kind):
    assert at(phase).on_this_machine(trusted="").step[0] == kind


def test_a_waiver_waits_for_everything_else():
    acme = at("plan").finish_phase(plan="We will see.\n").waive()
    assert acme.step == ("approve", "verification")
    assert acme.approve("verification").step == ("waive", "")


def test_a_doubtful_journal_comes_before_the_work():
    acme = at("build")
    other = acme.fork().move("plan")
    assert acme.write("plan", conflict=True).step == ("resolve", "plan.md")
    assert acme.stop().hear(other).step == ("settle", "")
    assert acme.on_this_machine(faults=("An event is missing.",)).step == ("repair", "")


def test_a_worker_s_question_comes_first():
    acme = at("build").attempt("M1", delegate_to="bo").record(ev.QuestionAsked(attempt="a1", text="Which till?"))
    assert acme.step == ("question", "Q1")
    assert acme.record(ev.QuestionAnswered(attempt="a1", question="Which till?", text="Both")).step == ("collect", "M1")


@pytest.mark.parametrize(("plan", "tasks"), [(PLAN, ["M1"]), (SIDE_BY_SIDE, ["M1", "M2"])])
def test_a_milestone_is_ready_when_its_predecessors_are_done_and_nobody_holds_it(plan, tasks):
    acme = at("build", plan=plan)
    assert ready(acme) == tasks
    assert ready(acme.attempt("M1")) == tasks[1:]


def test_nothing_is_ready_while_a_person_must_act():
    assert ready(at("build").append("plan", "\nOne more thing.\n")) == []


def test_a_milestone_that_can_be_worked_on_comes_before_one_that_cannot():
    assert at("build", plan=SIDE_BY_SIDE).attempt("M1", delegate_to="bo").step == ("milestone", "M2")
    acme = at("build", plan=SIDE_BY_SIDE).attempts("M1", *THREE_FAILURES)
    assert (acme.step, ready(acme)) == (("milestone", "M2"), ["M2"])
    assert acme.attempts("M2", *THREE_FAILURES).step == ("stuck", "M1")


@pytest.mark.parametrize(
    ("phase", "reason", "step"),
    [
        ("intake", "", ("document", "brief")),
        ("interview", "", ("interview", "")),
        ("architecture", "", ("document", "architecture")),
        ("plan", "", ("document", "plan")),
        ("build", "It is too slow", ("document", "plan")),
        ("build", "", ("advance", "retro")),
    ],
)
def test_coming_back_to_an_open_gate_asks_for_that_phase_s_work(phase, reason, step):
    acme = at("retro").move(phase, reason=reason)
    assert acme.step == step
    assert acme.answer("T1", "Something new.").step[0] == "advance"


def test_coming_back_to_a_prototype_that_passes_asks_for_work_on_it():
    assert at("build").move("prototype").step == ("prototype", "prototype")


def test_who_is_waited_on_is_the_same_on_every_machine():
    assert waiting(at("interview").engagement).on == "client"
    assert waiting(at("build").attempt("M1", delegate_to="bo").engagement).on == "bo"
    assert waiting(at("build").on_this_machine(trusted="", tree="mine").engagement) == ("engineer", "build M1")
    assert waiting(at("retro").finish_phase().engagement).on == "nobody"


def test_a_manual_check_that_failed_waits_on_the_engineer_until_the_code_changes():
    plan = PLAN.replace("Run: `test -f spike`", "Manual: watch it run")
    acme = at("prototype", plan=plan).commit("first").result("V1")
    assert waiting(acme.engagement).on == "client"
    assert waiting(acme.result("V2", passed=False).engagement).on == "engineer"
    assert waiting(acme.commit("mended").result("V1").engagement).on == "client"
