import pytest

from fde_engine.engagement import facts as ev
from fde_engine.rules import approvals
from fde_engine.rules.waiting import waiting
from tests.acme import PLAN
from tests.rules.builder import at


def approval(acme, gate):
    return approvals.approval(acme.engagement, gate)


def changes(acme):
    return {found.gate: found.changed for found in approvals.approvals(acme.engagement) if found.status != "current"}


@pytest.mark.parametrize(("gate", "phase"), approvals.GATE_PHASES.items())
def test_the_latest_ruling_holds(gate, phase):
    assert approval(at(phase), gate).status == "missing"
    acme = at(phase).finish_phase()
    assert approval(acme, gate).status == "current"
    assert acme.reject(gate).codes == ["approval-rejected"]
    assert acme.approve(gate).codes == []


@pytest.mark.parametrize(
    ("name", "stale"),
    [
        ("brief", {"architecture": ("brief",)}),
        ("architecture", {"architecture": ("architecture",), "plan": ("architecture",)}),
        ("plan", {"plan": ("plan",)}),
        ("topics", {}),
        ("retro", {}),
    ],
)
def test_an_edit_makes_stale_the_approvals_that_cover_it(name, stale):
    acme = at("build")
    before = acme.engagement.texts[name]
    assert changes(acme.append(name, "\nOne more thing.\n")) == stale
    assert changes(acme.write(name, before)) == {}


@pytest.mark.parametrize("changed", ["architecture", "brief", "verdicts on assumptions"])
def test_a_stale_approval_blocks_and_says_what_changed(changed):
    acme = at("plan")
    if changed == "verdicts on assumptions":
        acme.verdict("A1", "validated")
    else:
        acme.append(changed, "\nOne more thing.\n")
    (blocker,) = acme.finish_phase().blockers
    assert blocker.code == "approval-stale"
    assert f"the {changed} changed since" in blocker.message
    assert acme.approve("architecture").codes == []


def test_trailing_spaces_answers_decisions_and_commits_make_nothing_stale():
    acme = at("build").write("plan", PLAN.replace("\n", " \n")).answer("T1", "A notebook").verdict("A1", "killed")
    assert changes(acme.record(ev.Decided(text="Keep the notebook")).commit("later")) == {}


def test_a_changed_outcome_makes_the_verification_approval_stale():
    acme = at("prototype").approve("verification").commit("first").result("V1", "V2")
    assert (acme.codes, changes(acme)) == (["approval-stale"], {"verification": ("outcomes",)})


def test_a_changed_check_makes_the_verification_approval_stale_although_it_passes():
    acme = at("prototype").finish_phase().edit("plan", "test -f spike", "true").approve("plan").result("V2")
    assert changes(acme) == {"verification": ("checks",)}


def test_the_verification_is_judged_as_it_stood_when_the_prototype_ended():
    assert changes(at("build").commit("later").result("V1", passed=False)) == {}


def test_a_rejected_document_is_revised_and_then_approved():
    acme = at("plan").reject("architecture", "Too costly")
    assert acme.step == ("document", "architecture")
    assert "Too costly" in acme.blockers[0].message
    assert acme.append("architecture", "\nCheaper now.\n").step == ("approve", "architecture")
    assert "revised since" in approval(acme, "architecture").describe()


def test_a_rejected_verification_waits_for_a_person_since_no_author_writes_it():
    assert at("prototype").finish_phase().reject("verification").step == ("approve", "verification")


def test_only_the_gates_that_were_reached_are_listed():
    assert [found.gate for found in approvals.approvals(at("plan").stop().engagement)] == ["architecture", "plan"]


def test_in_the_retro_a_stale_approval_is_told_but_blocks_nothing():
    acme = at("retro").finish_phase().append("plan", "\nOne more thing.\n")
    assert (acme.codes, len(approvals.lapses(acme.engagement))) == ([], 1)


@pytest.mark.parametrize(
    ("assumption", "verdict", "status"),
    [("A2", "validated", "current"), ("A2", "killed", "stale"), ("A1", "parked", "stale"), ("A1", "killed", "current")],
)
def test_a_verdict_undoes_the_architectures_approval_only_if_it_kills_or_revives(assumption, verdict, status):
    acme = at("plan")
    assert bool(approvals.undone_by(acme.engagement, {assumption: verdict})) == (status == "stale")
    assert approvals.approval(acme.verdict(assumption, verdict).engagement, "architecture").status == status


@pytest.mark.parametrize(("phase", "who"), [("architecture", "client"), ("plan", "engineer")])
def test_the_client_signs_off_the_design_and_the_engineer_the_commands(phase, who):
    assert waiting(at(phase).write(phase).engagement) == (who, f"approve the {phase}")
