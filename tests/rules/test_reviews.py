import pytest

from fde_engine.engagement.tasks import Task
from fde_engine.rules import reviews
from tests.rules.builder import at


def built():
    """The build is done, and M2 has had its review."""
    return at("build").finish_phase().require_review().review("M2")


def planned(**policy):
    return at("plan").write("plan", model="Alpha").approve("plan").require_review(**policy)


@pytest.mark.parametrize(("start", "task", "kind"), [(planned, "plan", "document"), (built, "M1", "milestone")])
def test_a_required_review_is_asked_for_collected_and_answered(start, task, kind):
    acme = start()
    assert (acme.codes, acme.step) == (["unreviewed"], ("review", task))
    acme.ask_for_review(task)
    assert (acme.codes, acme.step) == (["review-pending"], ("collect", task))
    acme.review(task, approved=False, note="Too vague")
    assert (acme.codes, acme.step) == (["changes-requested"], (kind, task))
    assert "Too vague" in acme.blockers[0].message
    assert acme.review(task).codes == []


def test_an_objection_blocks_although_no_review_is_required_and_another_reviewer_approves():
    acme = at("plan").finish_phase().ask_for_review("plan")
    assert acme.codes == []
    assert acme.review("plan", approved=False).review("plan", "di").codes == ["changes-requested"]


@pytest.mark.parametrize("approved", [True, False])
def test_a_verdict_is_on_one_version(approved):
    acme = planned().review("plan", approved=approved).append("plan", "\nOne more thing.\n").approve("plan")
    assert acme.codes == ["unreviewed"]


def test_a_milestone_is_reviewed_again_when_it_is_rebuilt_but_not_when_it_is_only_run_again():
    acme = built().review("M1").commit("later").result("M1", "M2", rerun=True)
    assert acme.codes == []
    assert acme.result("M1").codes == ["unreviewed"]


@pytest.mark.parametrize(("model", "codes"), [("beta", []), ("ALPHA", ["unreviewed"]), ("", ["unreviewed"])])
def test_a_different_model_must_be_named_and_not_the_author_s(model, codes):
    assert planned(different_model=True).review("plan", model=model).codes == codes
    assert planned().review("plan", model=model).codes == []


@pytest.mark.parametrize("phase", ["intake", "interview", "prototype", "retro"])
def test_review_is_not_required_of_other_work_or_of_gates_passed_before(phase):
    assert at(phase).finish_phase().require_review().codes == []


def test_a_reviewed_document_is_reviewed_again_when_it_changes_in_a_later_phase():
    acme = planned().review("plan").reach("build").finish_phase().review("M1").review("M2")
    assert acme.append("plan", "\n## Notes\n\nOne more thing.\n").approve("plan").codes == ["unreviewed"]


def test_a_faulty_document_is_mended_before_it_is_reviewed():
    assert planned().edit("plan", "After: M1", "After: M9").approve("plan").codes == ["unknown-M9"]


def test_the_default_reviewer_is_neither_the_author_nor_one_who_was_asked():
    acme, plan = planned(reviewers=("ada", "cy", "di")), Task.from_id("plan")
    assert reviews.default_reviewer(acme.engagement, plan) == "cy"
    assert reviews.default_reviewer(acme.ask_for_review("plan", "cy").engagement, plan) == "di"
    assert reviews.default_reviewer(acme.ask_for_review("plan", "di").engagement, plan) is None
