import re

import pytest

from tests import acme
from tests.acme import BRIEF, put, reach


def answers(fde):
    facts = [entry["fact"] for entry in fde.json("log", "acme")]
    said = [(fact["topic"], fact["question"], fact["text"]) for fact in facts if fact["kind"] == "answered"]
    return said, {fact["assumption"]: fact["verdict"] for fact in facts if fact["kind"] == "verdict-given"}


def test_the_topics_are_the_bank_and_one_for_each_assumption_on_every_machine(fde, other):
    reach(fde, "interview")
    topics = other.json("next", "acme")["topics"]
    assert [topic["priority"] for topic in topics[:6]] == ["P1"] * 6
    assert [topic["tests"] for topic in topics[-2:]] == [["A1"], ["A2"]]
    assert all(2 <= len(topic["questions"]) <= 3 for topic in topics)
    text = fde.read("fde/acme/interview/plan.md")
    assert {text.count(part) for part in ("Why it matters:", "Hypothesis:", "Decision it feeds:")} == {len(topics)}


def test_an_assumption_added_later_gets_a_topic_and_the_author_s_edits_stay(fde):
    reach(fde, "interview")
    fde.write("fde/acme/interview/plan.md", fde.read("fde/acme/interview/plan.md").replace("Who uses it", "The staff"))
    fde("phase", "acme", "intake")
    put(fde, "brief", BRIEF + "\n### A3: It never rains\n")
    fde("phase", "acme", "interview")
    topics = fde.json("next", "acme")["topics"]
    assert (topics[1]["title"], topics[-1]["id"], topics[-1]["tests"]) == ("The staff", "T13", ["A3"])


def test_an_answer_is_kept_word_for_word_and_stays_text(fde):
    reach(fde, "interview")
    fde.write("fde/acme/interview/findings.md", "My own notes.\n")
    text = "Zoë said {{ 7*7 }}\n<!-- fde-engine:end -->\n### A9: not an item\n$(touch x)"
    fde("answer", "acme", "t3", text, "--validates", "a1 and A2")
    fde("answer", "acme", "T4", "Later")
    assert answers(fde) == ([("T3", "", text), ("T4", "", "Later")], {"A1": "validated", "A2": "validated"})
    findings = fde.read("fde/acme/interview/findings.md")
    assert findings.count("> Zoë said {{ 7*7 }}\n> <!-- fde-engine:end -->\n> ### A9: not an item") == 1
    assert findings.endswith("<!-- fde-engine:end -->\n\nMy own notes.\n")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("T99", "Yes"), 1),
        (("T1", "Yes", "--kills", "A7"), 1),
        (("T1", "  "), 2),
        (("T1", "Yes", "--kills", "A1", "--parks", "A1"), 2),
        (("T1", "Yes", "--kills", "G1"), 2),
        ((), 2),
    ],
)
def test_a_bad_answer_records_nothing(fde, arguments, code):
    reach(fde, "interview")
    assert fde.error("answer", "acme", *arguments, code=code)["hint"]
    assert answers(fde) == ([], {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_blank_questionnaire_comes_back_filled_in(fde, encoding):
    reach(fde, "interview")
    form = fde("answer", "acme", "--blank", "--all").out
    assert fde.error("answer", "acme", "--file", fde.write("form.md", form))["code"] == "bad-questionnaire"
    form = form.replace("Answer:", "Answer: Fewer queues at the café.\n\n- and less waste", 1)
    form = form.replace("make you stop?**", "make you stop?** No change by May.")
    form = re.sub('"(.*?)"', "“\\1”", form.replace("- Verdict on A2:", "* verdict on a2: Killed"))
    fde.write("form.md", form.replace("\n", "\r\n").encode(encoding))
    for _ in range(2):
        fde("answer", "acme", "--file", "form.md")
    said, verdicts = answers(fde)
    assert [(topic, text) for topic, _, text in said] == [
        ("T4", "Fewer queues at the café.\n\n- and less waste"),
        ("T1", "No change by May."),
    ]
    assert (said[1][1], verdicts) == ("What result would make you stop?", {"A2": "killed"})


def test_a_topic_that_a_questionnaire_parks_is_recorded_with_no_words(fde):
    reach(fde, "interview")
    fde("answer", "acme", "--file", fde.write("form.md", "### T2\n- Park: yes\n"))
    assert answers(fde)[0] == [("T2", "", "")]


def test_a_faulty_questionnaire_names_each_line_and_records_nothing(fde):
    reach(fde, "interview")
    fde.write("form.md", "### T1\nFine.\n\nT2: not a heading\n\n### T40\nWho?\n\n### T11\n- Verdict: maybe\n")
    message = fde.error("answer", "acme", "--file", "form.md")["message"]
    assert all(f"form.md:{line}:" in message for line in (4, 6, 10))
    assert answers(fde) == ([], {})


def test_the_questionnaire_holds_one_batch_and_each_open_verdict(fde):
    acme.reach(fde, "interview")
    form = fde("answer", "acme", "--blank").out
    assert (form.count("Answer:"), form.count("- Verdict on")) == (8, 2)
    assert "real files" in form.partition("Answer:")[0]
    assert fde("answer", "acme", "--blank", "--all").out.count("Answer:") > 30


def test_a_verdict_that_undoes_the_approval_says_so_and_another_undoes_nothing(fde):
    acme.reach(fde, "plan")
    assert fde("answer", "acme", "A2", "We counted.", "--validates", "A2").err == ""
    assert acme.codes(fde) == ["unwritten", "unapproved"]
    assert "revives A1, so the architecture will need" in fde("answer", "acme", "A1", "They do.", "--parks", "A1").err
    assert acme.codes(fde) == ["approval-stale", "unwritten", "unapproved"]


@pytest.mark.slow
def test_guesses_and_examples_reach_the_client_the_plan_and_the_worker(fde):
    design = acme.ARCHITECTURE.replace("### X1", "Guess: Refunds count.\n\nGuess: Days end at six.\n\n### X1")
    acme.reach(fde, "plan", architecture=f"{design}\n## Examples\n\nThree loaves and a refund make 2.\n")
    assert "Three loaves and a refund make 2." in fde.read("fde/acme/plan.md")
    acme.reach(fde, "build")
    waiting = fde.json("run", "acme", "--worker", acme.worker(fde))["next"]
    assert (waiting["kind"], acme.calls(fde)) == ("guess", ["M1:1"])
    assert "Refunds count." in waiting["instructions"] and "Days end at six." in waiting["instructions"]

    assert "needs its correction" in fde("answer", "acme", "N2.1", "--kills", "N2.1", code=2).err
    assert fde.error("answer", "acme", "N2.3", "--validates", "N2.3")["code"] == "unknown-item"
    fde("answer", "acme", "n2.1", "Yes to both", "--validates", "n2.1, N2.2")
    assert fde.json("run", "acme", "--worker", acme.worker(fde))["state"] == "complete"
    assert "Three loaves" in acme.prompt(fde, "M2:1") and "Yes to both" in acme.prompt(fde, "M2:1")
