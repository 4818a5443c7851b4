"""Questions, assumptions, proposals, guesses and files, through a link."""

import pytest

from fde_engine.engagement import facts as ev
from fde_engine.rules import asks, client_view
from tests import acme
from tests.rules.builder import Builder
from tests.web import bakery
from tests.web.forms import opened

KEY = "AKIA" + "Q7RW" * 4
CONTINUE = "Save and continue"


def findings(store):
    return (store / "fde/engagements/acme/interview/findings.md").read_text()


def test_no_question_or_proposal_from_the_playbook_is_put():
    shop = Builder().reach("interview").record(ev.LessonsRecalled(lessons=(ev.Lesson(title="Bill early"),)))
    shop.append("topics", "### T7: From the playbook: Bill early\n- Priority: P2\n\n- How does it apply?\n")
    quote = ev.Quote(source="intake/call.txt.md", words="We do.")
    shop.record(ev.Proposed(topic="T7", title="From the playbook: Bill early", quote=quote))
    assert [one.topic.id for one in client_view.next_questions(shop.engagement)] == ["T4", "T1", "T2", "T3", "T5", "T6"]
    assert shop.engagement.proposed and client_view.open_proposals(shop.engagement) == []


def test_once_each_topic_has_an_answer_the_other_questions_are_optional():
    shop = Builder().reach("interview").append("topics", "- And what else?\n")
    for topic in shop.engagement.items("T"):
        shop.answer(topic.id, question=topic.questions[0])
    found = [(ask.kind, ask.is_optional) for ask in asks.asks(shop.engagement)]
    assert found == [("assumptions", False), ("interview", True)]


@pytest.mark.slow
def test_questions_are_saved_a_few_at_a_time_and_one_that_is_passed_over_comes_back(fde, served, store):
    acme.reach(fde, "interview")
    link = served.invite()
    first = opened(served, link).follow("Answer the questions")
    passed_over = first.html.xpath("//label[@for=//textarea/@id]/text()")[1]
    second = first.send(CONTINUE, "On paper.", "", "", choose=[None, None, "Nobody knows"], files={"o.csv": b"a,b\n"})
    assert "After these, 2 more" in second.text and passed_over not in second.text
    assert "On paper." in findings(store) and "The owner" in findings(store)
    assert (store / "fde/engagements/acme/intake/originals/o.csv").read_bytes() == b"a,b\n"
    again = opened(served, link)
    assert "Answer 6 questions" in again.text and "Set aside for now." in again.text
    assert passed_over in again.follow("Answer the questions").text


@pytest.mark.slow
def test_a_refused_page_of_answers_records_none_and_keeps_them_all(fde, served, store):
    acme.reach(fde, "interview")
    typed = ["\nOn paper.", f"The key is {KEY}", "The baker."]
    refused = opened(served, served.invite() + "questions").send(CONTINUE, *typed)
    assert (refused.status, refused.typed) == (422, typed)
    assert "What you sent seems to hold a password" in refused.problem
    assert "On paper." not in fde("log", "acme").out
    refused.send(CONTINUE, "On paper.", "Ask me for the key.", "The baker.")
    assert "Ask me for the key." in findings(store)


@pytest.mark.slow
def test_an_answer_to_a_question_that_was_reworded_is_given_back_and_not_filed_under_another(fde, served):
    acme.reach(fde, "interview")
    page = opened(served, served.invite() + "questions")
    topics = "fde/acme/interview/plan.md"
    fde.write(topics, fde.read(topics).replace("Can you send us the real files", "May we publish the files"))
    fde("sync", "acme", "push")
    refused = page.send(CONTINUE, "Yes, gladly.", "Fewer mistakes.")
    assert (refused.status, refused.typed) == (409, ["Fewer mistakes.", ""])
    assert "What you typed" in refused.text and "Yes, gladly." in refused.text
    assert "Yes, gladly." not in fde("log", "acme").out


@pytest.mark.slow
def test_two_people_who_differ_are_shown_the_dispute_and_one_may_change_their_mind(fde, served):
    acme.reach(fde, "interview")
    owner, baker = (opened(served, served.invite(name=name) + "assumptions") for name in ("The owner", "The baker"))
    assert "Please choose an answer for “Staff have phones”" in owner.send("Save", "I saw them.").problem
    owner.send("Save", "I saw them.", choose=["Yes"])
    page = baker.send("Save", choose=["No, it"]).follow("Say what is true")
    assert "The owner says that it is true; The baker says that it is not true." in page.text
    assert "disputed" in acme.codes(fde)
    page.send("Save", choose=["Yes"])
    assert "disputed" not in acme.codes(fde)


@pytest.mark.slow
def test_proposals_are_confirmed_corrected_or_left_out(fde, served, store):
    acme.reach(fde, "interview")
    fde("add", "acme", fde.write("call.txt", "We sell forty. The baker counts. We rent a server. All have phones."))
    quotes = {"T1": "We sell forty.", "T2": "The baker counts.", "T6": "We rent a server.", "A1": "All have phones."}
    form = "".join(f"### {id}\n- Quote: {quote}\n" for id, quote in quotes.items()) + "- Verdict: validated\n"
    fde("answer", "acme", "--propose", fde.write("proposals.md", form))
    page = opened(served, served.invite()).follow("Check what we heard")
    assert "Please write what is right" in page.send("Save", choose=["Not quite"]).problem
    page.send("Save", "We sell fifty.", choose=["Not quite", "Yes", "Leave it out", "“not true”"])
    assert "We sell fifty." in findings(store) and "The baker counts." in findings(store)
    assert "We rent a server." not in findings(store)
    assert fde.json("answer", "acme", "--proposals")["proposed_answers"] == []
    assert "killed" in findings(store)


@pytest.mark.slow
def test_a_wrong_guess_needs_its_correction(fde, served):
    acme.reach(fde, "architecture")
    acme.put(fde, "architecture", bakery.ARCHITECTURE)
    fde("sync", "acme", "push")
    page = opened(served, served.invite()).follow("Check our guesses")
    refused = page.send("Save", choose=["No, that"])
    assert "Please write what is right" in refused.problem and refused.html.xpath("//input[@checked]/@value") == ["no"]
    assert "Check our guesses" not in refused.send("Save", "At four.", choose=["No, that"]).text
    assert "At four." in fde("log", "acme").out


@pytest.mark.slow
def test_a_workers_question_is_answered_once_and_reaches_the_worker(fde, served):
    acme.reach(fde, "architecture")
    script = 'test -e "$HERE/asked" || { touch "$HERE/asked"; echo "Which till?" > "$QUESTION"; exit; }\n'
    worker = acme.worker(fde, architecture=script + 'cp "$HERE/architecture.md" "$OUTPUT"')
    fde("run", "acme", "--worker", worker)
    page, late = (opened(served, served.invite(name=name)).follow("Answer") for name in ("The owner", "The baker"))
    assert "Which till?" in page.text
    page.send("Send the answer", "The old one.")
    refused = late.send("Send the answer", "The new one.")
    assert refused.status == 409 and "The new one." in refused.text and "Q1" not in refused.text
    fde("run", "acme", "--worker", worker)
    assert "The owner says: The old one." in acme.prompt(fde, acme.calls(fde)[-1])


@pytest.mark.slow
def test_a_file_that_is_refused_is_named_in_plain_words_and_the_note_is_kept(fde, served):
    acme.reach(fde, "interview")
    page = opened(served, served.invite() + "files")
    for name, data, why in [
        ("deck.pdf", b"%PDF-1.4 cut short", "could not be read"),
        (".env", b"A=1\n", "seems to hold a password"),
        ("notes.txt", KEY.encode(), "seems to hold a password"),
    ]:
        refused = page.send("Send", "From last week.", files={"good.txt": b"Fine.", name: data})
        assert f"The file “{name}” {why}" in refused.problem and refused.typed == ["From last week."]
        assert "/" not in refused.problem and "--" not in refused.problem
    assert "good.txt" not in fde("log", "acme").out
