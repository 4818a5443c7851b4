"""Replies to the questionnaire, as mail programs write them. The people in them are invented examples."""

import pytest

from fde_engine.intake import mail_reply, questionnaire
from tests.rules.builder import Builder

SUCCESS, STOP = "What would count as a success, three months from now?", "What would make you stop?"
TOPICS = f"""### T1: Success
- Priority: P1

- {SUCCESS}
- {STOP}

### T2: Is it true? Staff have phones
- Priority: P2
- Tests: A1

- Who has one?
"""
FORM = f"""# Questionnaire: Acme

Write each answer under its question.

### T1: Success
- Priority: P1

**What would count as a success,
three months from now?**

Answer:{{0}}

**{STOP}**

Answer:

### T2: Is it true? Staff
have phones
- Priority: P2
- Verdict on A1:{{1}}

**Who has one?**

Answer:
"""
QUOTED = "".join(f"> {line}\n" for line in FORM.splitlines())
WROTE = "On Mon, 2 Mar 2026 at 09:15, Ada <\nada@example.com> wrote:\n\n"
OUTLOOK = "-----Original Message-----\nFrom: Ada <ada@example.com>\nSent: Monday\nSubject: Questions\n\n"
INLINE = [("T1", {SUCCESS: "No queues."}, {}, False), ("T2", {}, {"A1": "killed"}, False)]
ABOVE = [("T1", {"": "No queues."}, {}, False), ("T2", {"": "Only two."}, {"A1": "killed"}, False)]


def read(text, topics=TOPICS):
    engagement = Builder().write("brief").write("topics", topics).engagement
    letter = mail_reply.pasted(text)
    assert mail_reply.quotes_the_form(letter.body, engagement)
    form, unplaced = mail_reply.as_questionnaire(letter, engagement)
    replies, problems = questionnaire.read("reply.txt", form, engagement)
    assert problems == []
    return replies, unplaced


@pytest.mark.parametrize(
    ("text", "replies"),
    [
        (WROTE + QUOTED.format("\n\nNo queues.\n", "\nKilled"), INLINE),
        (WROTE + QUOTED.format(" No queues.", " killed"), INLINE),
        (OUTLOOK + FORM.format(" No queues.", " killed"), INLINE),
        ("T1: No queues.\n\nT2: Killed. Only two.\n\n" + WROTE + QUOTED.format("", ""), ABOVE),
        ("### T1\nNo queues.\n### T2\nOnly two.\n- Kills: A1\n\n" + OUTLOOK + FORM.format("", ""), ABOVE),
        (f"> {SUCCESS}\nNo queues.\n\n> Who has one?\nkilled\n", INLINE),
    ],
    ids=["between", "in the quote", "in Outlook's original", "above", "above Outlook's original", "trimmed"],
)
def test_each_way_of_replying_gives_the_answers_and_nothing_else(text, replies):
    assert read(text) == (replies, [])


def test_a_greeting_and_a_signature_are_told_of_and_not_recorded():
    text = "From: Olga Owner <o@example.com>\n\nHi,\n> Who has one?\nOlga\n\nOlga Owner\n555 0100\n"
    assert read(text) == ([("T2", {"Who has one?": "Olga"}, {}, False)], ["Hi,", "Olga Owner", "555 0100"])


def test_a_signature_below_the_whole_quote_does_not_answer_the_last_question():
    text = "From: Olga Owner <o@example.com>\n\n" + QUOTED.format("", "") + "\nOlga Owner\nAcme Ltd\n"
    assert read(text) == ([], ["Olga Owner", "Acme Ltd"])


def test_what_an_earlier_reply_said_is_not_the_senders():
    text = f">> ### T1: Success\n>> {STOP}\n> A loss.\n>> Answer: Boredom.\nI disagree.\n"
    assert read(text) == ([("T1", {STOP: "I disagree."}, {}, False)], ["A loss.", "Answer: Boredom."])


def test_a_form_that_went_out_before_a_renumbering_comes_back_to_the_right_topics():
    swapped = TOPICS.replace("T1", "TX").replace("T2", "T1").replace("TX", "T2")
    replies, _ = read(QUOTED.format("\nNo queues.", ""), swapped)
    assert replies == [("T2", {SUCCESS: "No queues."}, {}, False)]
    engagement = Builder().write("brief").write("topics", swapped).engagement
    assert questionnaire.read("form.md", "### T1: Success\nYes.\n", engagement)[0] == [("T2", {"": "Yes."}, {}, False)]


def test_a_questionnaire_whose_answer_quotes_someone_is_no_reply():
    engagement = Builder().write("brief").write("topics", TOPICS).engagement
    assert not mail_reply.quotes_the_form("### T2\n> Who has one?\nShe said:\n> nobody\n", engagement)
