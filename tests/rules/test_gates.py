import pytest

from fde_engine.engagement import facts as ev
from fde_engine.phases import PHASES
from fde_engine.rules import gates
from tests.acme import ARCHITECTURE, PLAN
from tests.rules.builder import at

ON_FULCRA = ARCHITECTURE.replace("none", "custom-data", 1)


def items(acme):
    return [blocker.item for blocker in acme.blockers]


@pytest.mark.parametrize("platform", ["fulcra", "none"])
@pytest.mark.parametrize(
    ("phase", "codes"),
    [
        ("intake", ["unwritten"]),
        ("interview", ["open-topic"] * 6 + ["open-assumption"] * 2),
        ("architecture", ["unwritten", "unapproved"]),
        ("plan", ["unwritten", "unapproved"]),
        ("prototype", ["pending", "pending", "unapproved"]),
        ("build", ["pending", "pending"]),
        ("retro", ["unwritten"]),
    ],
)
def test_each_gate_is_shut_until_its_phase_s_work_is_done(platform, phase, codes):
    acme = at(phase, platform)
    assert acme.codes == codes
    assert not gates.is_complete(acme.engagement)
    assert acme.finish_phase().codes == []
    assert gates.is_complete(acme.engagement) is (phase == "retro")


def test_an_answer_or_parking_closes_a_topic():
    acme = at("interview").answer("T1").answer("T2", "", parked=True)
    assert items(acme) == ["T3", "T4", "T5", "T6", "A1", "A2"]


@pytest.mark.parametrize(
    ("fields", "blocked_by"),
    [("P1", ["T7"]), ("P2", []), ("P3", []), ("P3\n- Follows: T1", ["T7"])],
)
def test_only_p1_topics_and_follow_ups_must_be_answered(fields, blocked_by):
    assert items(at("interview").finish_phase().append("topics", f"### T7: More\n- Priority: {fields}\n")) == blocked_by


def test_a_reworded_assumption_needs_a_new_verdict():
    acme = at("architecture").move("interview").edit("brief", "Staff have phones", "Customers have phones")
    assert acme.codes == ["open-assumption"]
    assert acme.verdict("A1", "killed").codes == []


def test_a_proposal_settles_nothing():
    topic = "### T7: Phones\n- Priority: P2\n- Tests: A1\n- Proposal: killed\n- Quote: no phones\n"
    acme = at("interview").answer("T1", "We have no phones.").append("topics", topic)
    (blocker,) = [blocker for blocker in acme.blockers if blocker.item == "A1"]
    assert [(action.kind, action.detail) for action in blocker.remedy.actions] == [("confirm-verdict", "killed")]


def test_a_later_edit_cannot_slip_past_an_earlier_gate():
    acme = at("build").write("plan", PLAN[: PLAN.index("### M2")]).approve("plan").finish_phase()
    assert acme.codes == ["undelivered"]


@pytest.mark.parametrize("phase", PHASES[1:-1])
def test_an_emptied_brief_stops_the_work_in_every_later_phase(phase):
    assert gates.lasting_blockers(at(phase).write("brief", "").engagement)[0].code == "unwritten"


def test_the_interview_s_gate_is_not_checked_again():
    assert at("plan").finish_phase().append("topics", "### T7: More\n- Priority: P1\n").codes == []


def test_a_complete_engagement_stays_complete():
    assert gates.is_complete(at("retro").finish_phase().write("plan", "").commit("later").engagement)


def test_a_stop_leaves_only_the_retro_to_write():
    acme = at("interview").stop()
    assert acme.codes == ["unwritten"]
    assert gates.is_complete(acme.write("retro").engagement)


@pytest.mark.parametrize("platform", ["fulcra", "none"])
def test_sample_data_blocks_a_design_that_uses_fulcra(platform):
    acme = at("prototype", platform, architecture=ON_FULCRA).finish_phase()
    assert (acme.codes, acme.step) == (["sample-data"], ("waive", ""))


@pytest.mark.parametrize(
    ("check", "records", "codes"), [("V1", 3, []), ("V1", 0, ["sample-data"]), ("V2", 3, ["sample-data"])]
)
def test_only_records_seen_during_a_real_data_check_make_the_data_live(check, records, codes):
    acme = at("prototype", "fulcra", architecture=ON_FULCRA).finish_phase()
    acme.result(check, observed=(ev.Observation(need="N1", access="read", records=records),))
    assert acme.approve("verification").codes == codes


def test_a_plan_with_nothing_in_it_does_not_pass_by_being_empty():
    acme = at("plan").finish_phase(plan="We will see.\n").waive().approve("verification")
    assert acme.codes == ["no-checks"]
    assert acme.waive().codes == ["no-milestones"]


@pytest.mark.parametrize("phase", PHASES)
def test_a_doubtful_journal_blocks_every_phase_and_cannot_be_waived(phase):
    acme = at(phase).finish_phase().write("retro", conflict=True).on_this_machine(faults=("An event is missing.",))
    assert [(blocker.code, blocker.waiver) for blocker in acme.blockers] == [
        ("incomplete", "never"),
        ("conflict", "never"),
    ]


@pytest.mark.parametrize(("needs_upgrade", "action"), [(False, "doctor"), (True, "upgrade")])
def test_a_newer_journal_needs_an_upgrade_and_not_a_repair(needs_upgrade, action):
    acme = at("intake").on_this_machine(faults=("A fault.",), needs_upgrade=needs_upgrade)
    assert [found.kind for found in acme.blockers[0].remedy.actions] == [action]


@pytest.mark.parametrize(
    ("listed", "answered", "still_open"),
    [("- How much?\n- متى؟\n", "How much?", ["متى؟"]), ("- متى؟\n", "Deposit", [])],
)
def test_a_topic_stays_answered_when_more_of_its_entries_count_as_questions(listed, answered, still_open):
    """Release af17c77 knew no Arabic question mark, so it asked the other questions, or else the title."""
    acme = at("interview").finish_phase().append("topics", f"### T7: Deposit\n- Priority: P1\n\n{listed}")
    engagement = acme.answer("T7", question=answered).engagement
    assert (acme.codes, engagement.open_questions(engagement.by_id["T7"])) == ([], still_open)
