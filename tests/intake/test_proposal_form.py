"""A proposal is held to its source. The people here are invented examples."""

import pytest

from fde_engine.documents.turns import Turn, write_turns
from fde_engine.engagement import facts as ev
from fde_engine.hashing import blob_id
from fde_engine.intake import proposal_form
from fde_engine.rules import proposals
from tests.rules.builder import at

CALL = write_turns(
    [
        Turn("Olga", "00:01:00", "Good morning. Not everyone has a phone. I agree with that."),
        Turn("Carl", "00:02:00", "I agree with that. We don’t sell"),
        Turn("Carl", "00:02:04", "on Sundays. 我们每天卖面包。"),
        Turn("", "00:03:00", "We take fifteen orders, for $1,250.", machine_heard=True),
    ]
)


def with_source(acme, text=CALL, name="recording.vtt"):
    path, blob = f"intake/{name}.md", blob_id(text.encode())
    acme.blobs[blob] = text
    return acme.record(ev.Revised(path=path, blob=blob), ev.SourceAdded(original=name, blob=blob, text=path))


def propose(acme, form):
    drafts, faults = proposal_form.read_drafts("form.md", form)
    proposed, ungrounded = proposal_form.grounded(acme.engagement, drafts)
    if proposed:
        acme.record(*proposed)
    return proposals.open_proposals(acme.engagement), faults + ungrounded


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("everyone has a phone", ("Olga", "00:01:00", "Not everyone has a phone.")),
        ('"we DON\'T sell\n  on sundays"', ("Carl", "00:02:00", "We don’t sell on Sundays.")),
        ("Good morning", ("Olga", "00:01:00", "Good morning.")),
        ("每天卖面包", ("Carl", "00:02:04", "我们每天卖面包。")),
    ],
)
def test_the_source_gives_the_speaker_the_time_and_the_whole_sentence(quote, found):
    (one,), faults = propose(with_source(at("interview")), f"### T1\n- Quote: {quote}\n")
    assert ((one.fact.speaker, one.fact.quote.time, one.text), faults, one.figures_to_check) == (found, [], [])


@pytest.mark.parametrize(
    ("form", "fault"),
    [
        ("### T1\n- Quote: nobody has a phone", "is not in any source"),
        ("### T1\n- Quote: one has a phone", "is not in any source"),
        ("### T1\n- Quote: with that. I agree", "is not in any source"),
        ("### T1\n- Quote: phone", "too short"),
        ("### T1\n- Quote: I agree with that", "said by Olga and by Carl"),
        ("### T1\n- Answer: Yes", "has no Quote"),
        ("### T1\n- Quote: Good morning\n- Speaker: Carl", "taken from the source"),
        ("### T1\n- Quote: Good morning\n- Verdict: killed", "does not test just one assumption"),
        ("### A1\n- Quote: Good morning\n- Verdict: maybe", "Verdict:"),
        ("### T1\n- Quote: Good morning\n- Source: deck.pdf", "no source deck.pdf"),
        ("### T1\n- Quote: Good morning\n- Question: 5", "no such question"),
        ("### T40\n- Quote: Good morning", "no topic or assumption T40"),
        ("- Quote: Good morning", "under no topic"),
    ],
)
def test_a_proposal_that_the_source_does_not_bear_out_is_refused(form, fault):
    _, (found,) = propose(with_source(at("interview")), form)
    assert fault in found


def test_machine_heard_figures_are_pointed_out():
    (one,), _ = propose(with_source(at("interview")), "### T4\n- Quote: We take fifteen orders\n")
    assert one.describe().endswith("Check these figures, which were machine-heard: fifteen; $1,250")


def test_a_proposal_settles_nothing_and_lapses_with_the_wording_of_its_assumption():
    acme = with_source(at("interview"))
    before = acme.codes
    propose(acme, "### A1\n- Verdict: killed\n- Quote: Not everyone has a phone\n")
    assert acme.codes == ["unconfirmed-proposals", *before]
    assert acme.edit("brief", "Staff have phones", "Staff have no phones").codes == before


def test_a_worker_goes_through_each_call_or_notes_once_and_never_a_deck():
    acme = with_source(at("interview"), "Buy our plan.", "deck.pdf")
    assert not proposals.is_due(acme.engagement)
    assert proposals.is_due(with_source(acme).engagement)
    assert not proposals.is_due(acme.attempt("proposals", "accepted").engagement)
    assert proposals.unmined_sources(with_source(acme, "She said so.", "notes.txt").engagement) == [
        "intake/notes.txt.md"
    ]
    assert not proposals.is_due(acme.attempts("proposals", "failed", "failed", "failed").engagement)
