"""Properties of captions, transcripts, mails, replies and proposal forms. The people are invented examples."""

from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from fde_engine.documents.turns import read_turns
from fde_engine.intake import mail_reply, proposal_form, questionnaire
from fde_engine.intake.extract import extract
from fde_engine.intake.mail_turns import mail_turns
from fde_engine.intake.transcripts import with_turns
from tests.intake import test_questionnaire
from tests.strategies import few_examples, made_of, noise, sentences

engagement = cache(test_questionnaire.engagement)
line_ends = st.sampled_from(["\n", "\r\n", "\r"])
calls = st.lists(sentences.map("This is what I have to say about {}.".format), min_size=3, max_size=5).map(
    lambda said: [(("Kim Park", "Zoë")[n % 2], f"00:00:0{n}", words) for n, words in enumerate(said)]
)
WROTE = "On Mon, 2 Mar 2026 at 09:15, Ada <ada@example.com> wrote:\n"
mail_noise = made_of(
    "\n", "> ", ">", "\t", WROTE, "From: Bo\n", "Sent: 2 May\n", "To: Al\n", "-----\n", "T1: ", "word "
)


def turns_in(name, text, line_end):
    extraction = with_turns(name, extract(name, text.replace("\n", line_end).encode()))
    return [turn[:3] for turn in read_turns(extraction.text)]


@few_examples
@given(calls, line_ends, st.sampled_from(["<v {}>{}</v>", "<v\u00a0{}>{}", "{}: {}", "[{}]: <i>{}</i>"]))
def test_captions_give_back_who_said_what_and_when(call, line_end, form):
    cues = [f"7\n{time}.000 --> {time}.900\n{form.format(who, words)}\n" for who, time, words in call]
    assert turns_in("call.vtt", "\n".join(["WEBVTT\n", *cues]), line_end) == call


@few_examples
@given(calls, line_ends, st.sampled_from(["[{1}] {0}: {2}\n", "{0} ({1}): {2}\n\n", "{0}  {1}\n{2}\n\n"]))
def test_a_transcript_gives_back_who_said_what_and_when(call, line_end, form):
    assert turns_in("call.txt", "".join(form.format(*turn) for turn in call), line_end) == call


@few_examples
@given(sentences, sentences, line_ends)
def test_a_mail_tells_its_own_words_from_those_that_it_quotes(own, earlier, line_end):
    mail = f"From: Kim <kim@example.com>\nSubject: Re\n\n{own}\n\n{WROTE}> {earlier}\n"
    found = [(who, words) for who, _, words in turns_in("reply.eml", mail, line_end)]
    assert found == [("Kim", own), ("Ada", WROTE + earlier)]


@few_examples
@given(mail_noise)
def test_the_turns_of_any_mail_hold_all_its_words_in_order(body):
    kept = " ".join(turn.words for turn in mail_turns(body, "Kim", ""))
    assert kept.replace(">", " ").split() == body.replace(">", " ").split()


@few_examples
@given(sentences, sentences, st.sampled_from([">", "> ", " > "]))
def test_a_reply_gives_the_words_below_each_quoted_question(first, second, mark):
    body = f"{WROTE}{mark}### T1: Success\n{mark}What would\n{mark}count?\n\n{first}\n\n{mark}### T2: Users\n{second}\n"
    form, unplaced = mail_reply.as_questionnaire(mail_reply.pasted(body), engagement())
    replies, problems = questionnaire.read("reply.txt", form, engagement())
    assert [reply[:2] for reply in replies] == [("T1", {"What would count?": first}), ("T2", {"": second})]
    assert unplaced == problems == []


@few_examples
@given(mail_noise)
def test_no_quoted_word_of_any_reply_becomes_an_answer(text):
    quoted = "".join(f"> {line}\n" for line in text.split("\n"))
    form, _ = mail_reply.as_questionnaire(mail_reply.Letter(f"> ### T1: Success\n{quoted}"), engagement())
    assert "word" not in form


@few_examples
@given(st.lists(st.tuples(sentences, sentences), max_size=3), st.sampled_from(["- {}:", "* **{}:**", "{}:"]))
def test_a_proposal_form_gives_back_its_fields_however_they_are_wrapped(proposals, key):
    text = ""
    for quote, answer in proposals:
        text += f"### T1\n{key.format('Quote')} " + quote.replace(" ", "\n  ") + f"\n{key.format('Answer')} {answer}\n"
    drafts, faults = proposal_form.read_drafts("form.md", text)
    assert ([(draft.quote, draft.answer) for draft in drafts], faults) == (proposals, [])


@few_examples
@given(noise)
def test_each_fault_of_any_proposal_form_names_its_line(text):
    _, faults = proposal_form.read_drafts("form.md", f"### T1\nStray\n\n{text}")
    assert faults and all(1 <= int(fault.split(":")[1]) <= text.count("\n") + 4 for fault in faults)
