"""Speakers, corrections, disputes and renumbered topics. The people here are invented examples."""

import pytest

from fde_engine.errors import FdeError
from fde_engine.rules.replies import Reply, Voice, new_facts
from tests.rules.builder import TOPICS, at


def say(acme, text="", verdict=None, topic="T2", question="", **voice):
    reply = Reply(topic, {question: text}, {"A1": verdict} if verdict else {})
    facts = new_facts(acme.engagement, reply, Voice(**voice))
    return acme.record(*facts) if facts else acme


def standing(acme):
    return [(entry.fact.topic, entry.fact.by, entry.fact.text) for entry in acme.engagement.answers]


def disputed():
    return say(at("interview").finish_phase().verdict("A1", "validated", by="Olga"), verdict="killed", by="Carl")


def test_a_correction_replaces_only_what_it_corrects():
    acme = say(at("interview"), "Nine staff.", question="How many?", by="Olga")
    say(say(acme, "Mostly students.", by="Olga"), "Nine staff.", question="How many?", by="Carl")
    for _ in range(2):
        say(acme, "Nineteen staff.", by="Olga", corrects="nine")
    assert standing(acme) == [
        ("T2", "Olga", "Mostly students."),
        ("T2", "Carl", "Nine staff."),
        ("T2", "Olga", "Nineteen staff."),
    ]
    assert acme.engagement.answers[-1].fact.question == "How many?"


@pytest.mark.parametrize("words", ["staff", "seven"])
def test_a_correction_that_does_not_single_out_an_answer_is_refused(words):
    acme = say(say(at("interview"), "Nine staff."), "All staff type.")
    with pytest.raises(FdeError, match="Nine staff"):
        say(acme, "Ten.", corrects=words)


def test_a_dispute_shows_both_sides_and_cannot_be_waived():
    (blocker,) = disputed().blockers
    assert blocker.message.endswith("is disputed: Olga says validated, and Carl says killed.")
    assert blocker.waiver == "never"


def test_nothing_settles_a_dispute_by_accident():
    acme = disputed()
    with pytest.raises(FdeError, match="names nobody"):
        say(acme, verdict="killed")
    assert acme.verdict("A1", "killed").codes == ["disputed"]  # From a machine that had not seen the dispute.
    assert say(acme, verdict="killed", by="Dora").codes == ["disputed"]
    assert say(acme.edit("brief", "Staff have", "Most have"), verdict="killed", by="Carl").codes == ["disputed"]


def test_a_settlement_holds_when_the_overruled_verdict_is_read_again():
    acme = say(say(disputed(), verdict="parked", by="Dora", settles=True), verdict="killed", by="Carl")
    assert (acme.codes, acme.engagement.verdict("A1")) == ([], "parked")
    assert say(acme, verdict="killed", by="Emil").codes == ["disputed"]


def test_people_who_come_to_agree_have_no_dispute():
    acme = say(disputed(), verdict="killed", by="OLGA")
    assert (acme.codes, acme.engagement.verdict("A1")) == ([], "killed")


def test_unnamed_verdicts_replace_each_other_and_a_named_one():
    acme = say(say(at("interview").finish_phase(), verdict="validated", by="Olga"), verdict="parked")
    assert (acme.codes, acme.engagement.verdict("A1")) == ([], "parked")


def test_a_dispute_between_two_machines_blocks_a_later_phase():
    acme = at("plan")
    other = acme.fork().verdict("A2", "validated", by="Carl")
    assert acme.verdict("A2", "parked", by="Olga").hear(other).step == ("interview", "A2")


SWAPPED = TOPICS.replace("T2:", "TX:").replace("T3:", "T2:").replace("TX:", "T3:")
WITHOUT_USERS = "### T2: About tenancy\n- Priority: P1\n- Covers: tenancy\n"


@pytest.mark.parametrize(
    ("topics", "now"),
    [
        (SWAPPED, "T3"),
        (SWAPPED.replace("About", "On").replace("What about", "And"), "T3"),
        (TOPICS.replace("About users", "The staff").replace("What about users", "Who"), "T2"),
        (WITHOUT_USERS, "former T2"),
        (WITHOUT_USERS.replace("About tenancy", "Whose data"), "former T2"),
    ],
    ids=["renumbered", "and reworded", "only reworded", "removed", "removed and its id reused"],
)
def test_an_answer_stays_with_its_question(topics, now):
    acme = say(at("interview"), "Only the librarian.").write("topics", topics)
    assert standing(acme) == [(now, "", "Only the librarian.")]
    assert not acme.engagement.is_answered(acme.engagement.topic("tenancy"))
