import pytest

from fde_engine.engagement import facts as ev
from fde_engine.rules import approvals, final_code, gates, lifecycle
from fde_engine.rules.waiting import waiting
from tests.rules.builder import at, commit_of

M3 = "\n### M3: Greet\n- Delivers: R2\n- Accept: `grep -q Welcome greeting`\n"


def in_round(accept="grep -q Welcome greeting", more=M3):
    acme = at("retro").finish_phase().record(ev.Requested(number=2, text="Greet", accept=accept))
    return acme.move("plan", round=2).append("plan", more)


def test_a_round_goes_from_the_plan_to_the_build_and_never_further_back():
    acme = in_round()
    assert acme.codes == ["approval-stale"]
    assert lifecycle.allowed_phases(acme.approve("plan").engagement) == ["build"]
    assert lifecycle.allowed_phases(acme.move("build").engagement) == ["retro", "plan"]
    assert acme.step == ("milestone", "M3")


@pytest.mark.parametrize(
    ("phase", "can_begin"), [("intake", True), ("interview", False), ("build", False), ("retro", False)]
)
def test_a_round_waits_for_the_work_that_is_under_way(phase, can_begin):
    assert lifecycle.can_begin_round(at(phase).engagement) == can_begin


def test_an_engagement_is_not_complete_while_a_request_waits():
    acme = at("retro").finish_phase().record(ev.Requested(number=2, text="Greet"))
    assert (acme.step, gates.is_complete(acme.engagement)) == (("round", "R2"), False)
    assert gates.is_complete(acme.record(ev.RequestWithdrawn(request="R2")).engagement)


def test_two_requests_made_at_once_both_get_a_round():
    ada = at("build")
    bo = ada.fork().record(ev.Requested(number=2, text="Theirs"))
    ada.record(ev.Requested(number=2, text="Ours")).hear(bo)
    assert [(request.id, request.text) for request in ada.state.queue] == [("R2", "Ours"), ("R3", "Theirs")]
    assert bo.hear(ada).state.queue == ada.state.queue


def test_a_milestone_that_was_built_before_cannot_deliver_the_request():
    acme = in_round(more="").edit("plan", "- Delivers: N1", "- Delivers: N1, R2").approve("plan")
    assert acme.codes == ["undelivered"]


def test_a_milestone_whose_need_was_reworded_is_run_again_and_not_built_again():
    acme = in_round().edit("architecture", "Take an order", "Take an order politely").approve("plan").move("build")
    assert (acme.statuses["M1"], acme.step) == ("stale", ("verify", ""))
    assert acme.result("M1").step == ("milestone", "M3")


def test_needs_that_did_not_change_keep_the_approval_that_they_had():
    acme = in_round()
    assert approvals.approval(acme.engagement, "architecture").status == "current"
    assert approvals.approval(acme.append("architecture", "\nMore.\n").engagement, "architecture").status == "stale"
    assert approvals.approval(acme.approve("plan").engagement, "architecture").status == "current"


def test_a_complete_engagement_waits_on_the_client_until_they_rule_on_its_delivery():
    commit = commit_of("built")
    acme = at("retro").finish_phase().record(ev.Delivered(commit=commit, head=commit, tree="built"))
    assert waiting(acme.engagement) == ("client", "accept the delivery")
    acme.record(ev.DeliveryRuled(commit=commit, accepted=False, by="Client", how="link", note="It will not open"))
    assert waiting(acme.engagement) == ("engineer", "act on the rejected delivery")
    acme.record(ev.DeliveryRuled(commit=commit, accepted=True, by="Client", how="relayed"))
    assert waiting(acme.engagement) == ("nobody", "")


def test_the_one_approval_covers_the_needs():
    acme = in_round().approve("plan").move("build")
    assert acme.append("architecture", "\nAnd more.\n").step == ("approve", "plan")


@pytest.mark.parametrize(("accept", "codes"), [("", ["old-retro"]), ("make greet", [])])
def test_an_old_retro_never_stands_in_for_one_that_is_due(accept, codes):
    acme = in_round(accept).approve("plan").move("build").finish_phase().move("retro")
    assert acme.codes == codes
    assert acme.edit("retro", "It was late.", "It was very late.").codes == codes
    assert acme.append("retro", "\n### L2: Ask about greetings\n").codes == []


def test_checks_that_a_round_adds_fall_to_its_build():
    checks = "\n### V3: Fast\n- Kind: assumption\n- Tests: R2\n- Run: `make speed`\n"
    checks += "\n### V4: Friendly\n- Kind: assumption\n- Tests: R2\n- Manual: read it\n"
    acme = in_round(more=M3 + checks).approve("plan").move("build").commit("greets").result("M1", "M2", "M3")
    assert [item.id for item in final_code.unchecked(acme.engagement)] == ["V2", "V3"]
    assert acme.step == ("attest", "V4")
    assert acme.result("V2", "V4").result("V3", passed=False).step == ("milestone", "M3")
    assert lifecycle.can_enter(acme.result("V3").engagement, "retro")


def test_faults_that_an_earlier_round_ended_with_do_not_block_but_new_ones_do():
    acme = at("build").append("architecture", "\n### N3: Print\n- Serves: G1\n").stop().finish_phase()
    acme.record(ev.Requested(number=2, text="Greet", accept="true")).move("plan", round=2).append("plan", M3)
    assert acme.approve("plan").codes == []
    assert acme.append("architecture", "\n### N4: Mail\n- Serves: R2\n").approve("plan").codes == ["undelivered"]
