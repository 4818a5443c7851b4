"""What the client is asked for, and what they are told."""

from fde_engine.engagement import facts as ev
from fde_engine.rules import client_view, news
from fde_engine.rules.asks import asks
from fde_engine.rules.open_points import in_plain_words
from tests import acme
from tests.rules.builder import at, commit_of

MANUAL = acme.PLAN.replace("Run: `test -f spike`", "Manual: watch it start")


def asked(builder):
    return [(ask.kind, ask.subject, ask.is_optional) for ask in asks(builder.engagement)]


def standing(builder):
    return news.where_things_stand(builder.engagement)


def deliver(builder, tree):
    return builder.record(ev.Delivered(commit=commit_of(tree), tree=tree, head=commit_of(tree)))


def rule(builder, tree, accepted):
    return builder.record(ev.DeliveryRuled(commit=commit_of(tree), accepted=accepted, by="Owner", how="relayed"))


def test_each_phase_asks_for_its_own_kind():
    assert asked(at("intake")) == []
    assert asked(at("interview")) == [("interview", "", False), ("assumptions", "", False)]
    design = at("architecture").write("architecture", acme.ARCHITECTURE + "\nGuess: One till.\n")
    assert asked(design) == [("guesses", "", False), ("approve", "architecture", False)]
    assert asked(at("plan").write("plan")) == [("approve", "plan", True)]
    assert asked(at("prototype", plan=MANUAL).commit("one").result("V1")) == [("attest", "V2", False)]
    assert asked(deliver(at("retro"), "built")) == [("accept", commit_of("built"), False)]


def test_a_proposed_answer_is_put_with_its_question_and_speaker():
    quote = ev.Quote(source="intake/call.md", words="Ten a day")
    proposed = ev.Proposed(topic="T1", title="About success", question="How many?", speaker="Owner", quote=quote)
    first = asks(at("interview").record(proposed).engagement)[0]
    assert (first.kind, first.details) == ("proposals", ["How many?\nOwner: Ten a day"])


def test_a_question_from_the_playbook_is_not_asked():
    builder = at("interview").record(ev.LessonsRecalled(lessons=(ev.Lesson(title="Globex pays late."),)))
    builder.append("topics", "### T7: From the playbook: Globex pays late\n- Priority: P1\n\n- Do you?\n\n")
    builder.append("topics", "### T8: Money\n- Priority: P1\n\n- Globex pays late. And you?\n- Who pays?\n")
    for engagement in (builder.engagement, client_view.without_lessons(builder.engagement)):
        questions = [question.text for question in client_view.open_questions(engagement)]
        assert [text for text in questions if not text.startswith("What about")] == ["Who pays?"]


def test_it_never_says_that_we_are_building_once_all_is_built():
    builder = at("build").commit("built").result("M1")
    assert standing(builder) == "We are building. Built and checked: 1 of 2 parts."
    assert standing(builder.result("M2")) == "Everything in the plan is built."
    assert "must be checked again" in standing(builder.commit("later"))


def test_it_follows_a_delivery():
    builder = at("retro").write("retro")
    assert standing(builder).endswith("built. The work is complete.")
    assert standing(deliver(builder, "built")).endswith("built. We have delivered it.")
    assert standing(rule(builder, "built", True)).endswith("built. Owner accepted the delivery.")
    assert "We have yet to start on 1 request." in standing(builder.record(ev.Requested(number=2, text="A logo.")))
    assert standing(builder.move("plan", round=2)).startswith(
        "The earlier work was accepted. We are working on “A logo”."
    )
    assert standing(at("plan").stop()) == "The work was stopped: No market"


def test_each_kind_of_bad_news_comes_with_choices_and_no_id():
    without_milestones = at("plan").write("plan", acme.PLAN.partition("### M1")[0]).approve("plan").waive()
    without_milestones.finish_phase().move("build")
    cases = {
        "“Staff have phones”. That turned out not to be so.": at("architecture"),
        "We checked “The real orders fit”, and the check failed.": at("prototype")
        .commit("a")
        .result("V1", passed=False),
        "to finish “Take orders”": at("build").attempts("M1", "failed", "failed", "failed"),
        "“Take orders” worked before": at("build").commit("a").result("M1").commit("b").result("M1", passed=False),
        "nothing is built": without_milestones,
    }
    for words, builder in cases.items():
        (setback,) = news.setbacks(builder.engagement)
        assert words in setback.what and len(setback.choices) > 1


def test_work_in_progress_and_an_approved_design_are_no_bad_news():
    refused = at("build").attempt("M1", "failed").result("M1", passed=False, tree="try", landed=False)
    assert news.setbacks(refused.engagement) == [] and news.setbacks(at("plan").engagement) == []


def test_a_failure_is_not_said_to_be_in_hand_once_the_attempts_have_run_out():
    builder = at("prototype").commit("a").result("V1", passed=False).attempts("prototype", "failed", "failed", "failed")
    assert [setback.is_under_way for setback in news.setbacks(builder.engagement)] == [False, False]


def test_a_waived_failure_is_not_said_to_be_in_hand():
    builder = at("prototype").commit("a").result("V1", passed=False).result("V2").approve("verification").waive("V1")
    (setback,) = news.setbacks(builder.engagement)
    assert setback.choices[0] == "Leave it as it is."
    points = in_plain_words(builder.engagement).unproven
    assert "Client chose to go on without settling “The real orders fit”. The reason: No time" in points


def test_a_rejection_stays_with_what_became_of_it():
    def outcome():
        (objection,) = news.objections(builder.engagement)
        assert objection.reason == "Too costly"
        return objection.outcome

    builder = at("architecture").write("architecture").reject("architecture")
    assert outcome() == "We have not revised it yet."
    unchanged = builder.fork().approve("architecture")
    builder.append("architecture", "\nCheaper.\n")
    assert outcome().endswith("not approved yet.")
    builder.approve("architecture")
    assert outcome() == "We revised it, and Client approved the new version."
    builder = unchanged
    assert outcome().startswith("Nothing was changed")


def test_a_refused_delivery_stays_with_what_became_of_it():
    def outcomes():
        return [objection.outcome for objection in news.objections(builder.engagement)]

    builder = rule(deliver(at("retro"), "built"), "built", False)
    assert outcomes() == ["We have not delivered a new version yet."]
    deliver(builder.commit("mended"), "mended")
    assert outcomes() == ["We have delivered a new version, which is not accepted yet."]
    rule(builder, "mended", True)
    assert outcomes() == ["We delivered a new version, and Owner accepted it."]
