import pytest
from hypothesis import given
from hypothesis import strategies as st

from fde_engine.intake import questionnaire
from fde_engine.render import scaffolds
from fde_engine.render.templates import BUNDLED, Templates
from tests.rules.builder import Builder
from tests.strategies import examples, noise, sentences

TOPICS = "### T1: Success\n- Priority: P1\n\n- What would count?\n\n### T2: Users\n- Priority: P1\n"


def engagement(topics=TOPICS):
    return Builder().write("brief").write("topics", topics).engagement


@examples
@given(st.lists(sentences, min_size=1, max_size=4).map("\n\n".join), sentences, st.booleans())
def test_a_questionnaire_gives_back_the_words_under_each_topic(first, second, under_the_question):
    question = "What would count?" if under_the_question else ""
    text = f"### T1: Success\n\n{question}\n{first}\n\n### T2\n{second}\n- Kills: A1\n"
    replies, problems = questionnaire.read("answers.md", text, engagement())
    assert problems == []
    assert replies == [("T1", {question: first}, {}, False), ("T2", {"": second}, {"A1": "killed"}, False)]


@examples
@given(noise)
def test_any_questionnaire_gives_only_topics_that_exist(text):
    replies, _ = questionnaire.read("answers.md", f"### T2\n{text}", engagement())
    assert {reply.topic for reply in replies} <= {"T1", "T2", "A1"}


def with_the_bank():
    """An engagement with the topics that the engine draws up."""
    return engagement(scaffolds.topics(Templates(str(BUNDLED / "templates")), engagement("")))


def read(text, engagement):
    replies, problems = questionnaire.read("form.md", text, engagement)
    assert problems == []
    return replies


def test_a_copy_of_the_topics_serves_as_a_questionnaire():
    acme = with_the_bank()
    text = acme.texts["topics"].replace("make you stop?\n", "make you stop?\nA loss.\n")
    assert read(text.replace("- Covers: users", "- Park: yes"), acme) == [
        ("T1", {"What result would make you stop?": "A loss."}, {}, False),
        ("T2", {}, {}, True),
    ]


def test_no_line_of_an_answer_is_taken_for_the_form():
    form = "### T1: No complaints\n\n### T2 - the manager\nand her deputy\n\n"
    form += "### T3: Tenancy\n- Priority: speed\n\n### T4\nTODO\n"
    assert [reply.answers for reply in read(form, with_the_bank())] == [
        {"": "No complaints"},
        {"": "the manager\nand her deputy"},
        {"": "- Priority: speed"},
    ]


@pytest.mark.parametrize("heading", ["\u200fT2: Users", "✅ T2", "Topic T2: Users", "【T2】Users"])
def test_a_decorated_heading_starts_its_topic(heading):
    replies = read(f"### T1\nFewer queues.\n\n### {heading}\nThe staff.\n", engagement())
    assert [(reply.topic, reply.answers) for reply in replies] == [
        ("T1", {"": "Fewer queues."}),
        ("T2", {"": "The staff."}),
    ]


@pytest.mark.parametrize(
    ("question", "line", "answer"),
    [
        ("متى يعاد المبلغ؟", "\u200f**متى يعاد المبلغ؟** بعد أسبوع", "بعد أسبوع"),
        ("いつですか？", "1. いつですか？「来週」です", "「来週」です"),
        ("Πότε\u037e", "Πότε; Αύριο", "Αύριο"),
        ("Ե՞րբ է։", "Ե՞րբ է։ Վաղը", "Վաղը"),
        ("Who? Name two.", "**Who? Name two.** Ada? And Bo.", "Ada? And Bo."),
        ('Is "Straße" right?', "Is “STRASSE” right? -5 say so", "-5 say so"),
        ("Users", "Users are staff. Who else?", "Users are staff. Who else?"),
    ],
)
def test_an_answer_may_stand_on_the_line_of_a_question_in_any_script(question, line, answer):
    acme = engagement(f"### T1: Users\n- Priority: P1\n\n- {question}\n")
    assert read(f"### T1\n{line}\n", acme)[0].answers == {question: answer}


def test_the_form_s_own_lines_may_have_direction_marks_and_wide_punctuation():
    form = "### T2\n\u200fAnswer: می\u200cشود\n- \u200fKills：A1（電話）\n- Verdict on A2: parked。\n"
    form += "### T1\nAnswer: \u200f\n- Park: \u200f\n"
    assert read(form, engagement()) == [("T2", {"": "می\u200cشود"}, {"A1": "killed", "A2": "parked"}, False)]
