"""Lessons inform the engineer and the workers, and reach no client."""

import pytest

from fde_engine.engagement import facts as ev
from fde_engine.rules.client_view import without_lessons
from fde_engine.rules.lessons import line_of_quote
from tests import acme
from tests.rules.builder import Builder
from tests.session.test_playbook import PLAYBOOK, finish

TITLE = "Globex never pays on time"
TEXT = "Their finance team sat on our second invoice for ninety days."
LESSON = f"### L1: {TITLE}\n\n{TEXT}\n"


def test_a_lesson_is_in_the_prompt_and_in_no_document_or_questionnaire(fde, store):
    finish(fde, "globex", LESSON)
    acme.reach(fde, "interview")
    assert TEXT in fde("next", "acme").out
    documents = [file.read_text() for file in (store / "fde/engagements/acme").rglob("*.md")]
    shown = "".join([*documents, fde("answer", "acme", "--blank", "--all").out]).lower()
    assert "interview topics" in shown and "globex" not in shown and "invoice" not in shown


def test_a_topic_that_format_1_made_of_a_lesson_is_not_in_the_questionnaire(fde):
    acme.reach(fde, "interview")
    older = f"\n### T20: From the playbook: {TITLE}\n- Priority: P1\n\n1. How does it apply to you?\n"
    fde.write("fde/acme/interview/plan.md", fde.read("fde/acme/interview/plan.md") + older)
    fde("sync", "acme", "push")
    form = fde("answer", "acme", "--blank", "--all").out
    assert "### T1:" in form and "Globex" not in form and "T20" not in form


@pytest.mark.parametrize("field", ["- Private: yes", "* **private:** It names them"])
def test_a_private_lesson_stays_in_its_engagement_and_can_be_made_so_later(fde, store, field):
    public = "\n### L2: Rehearse the install\n- Private: no\n"
    finish(fde, "globex", LESSON + public)
    assert TITLE in (store / PLAYBOOK).read_text()
    fde.write("fde/globex/retro.md", f"### L1: {TITLE}\n{field}\n\n{TEXT}\n{public}")
    fde("sync", "globex", "push")
    assert TITLE not in (store / PLAYBOOK).read_text() + (store / "fde/lessons/v1/globex.md").read_text()
    acme.reach(fde, "interview")
    told = fde("next", "acme").out
    assert "Rehearse the install" in told and "Globex" not in told


def test_no_lesson_can_be_reached_from_the_engagement_that_a_client_is_shown():
    builder = Builder().reach("retro").write("retro").record(ev.LessonsRecalled(lessons=(ev.Lesson(title=TITLE),)))
    (own,) = builder.engagement.items("L")
    shown = without_lessons(builder.engagement)
    assert not shown.state.lessons and own.title not in repr((shown.texts, shown.by_id))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("One.\nNote: **globex** never pays\non time!", 2),
        ("One.\n\nOnce a finance team sat on our second invoice for months.", 3),
        ("Send the invoice early, and agree when the finance team pays.", None),
    ],
)
def test_a_quote_is_known_however_it_is_set(text, line):
    engagement = Builder().record(ev.LessonsRecalled(lessons=(ev.Lesson(title=TITLE, text=TEXT),))).engagement
    assert line_of_quote(engagement, text) == line
    assert line_of_quote(engagement, text, known=text) is None


@pytest.mark.slow
def test_a_worker_that_quotes_a_lesson_to_the_client_must_try_again(fde):
    finish(fde, "globex", LESSON)
    acme.reach(fde, "architecture")
    script = f"""
        cp "$HERE/architecture.md" "$OUTPUT"
        if [ $ATTEMPT = 1 ]; then echo "{TEXT}" >> "$OUTPUT"; fi
        if [ $ATTEMPT = 2 ]; then echo "{TITLE}. Do you?" > "$QUESTION"; fi
    """
    fde("run", "acme", "--worker", acme.worker(fde, architecture=script), code=None)
    assert "architecture.md quotes a lesson on line" in acme.prompt(fde, "architecture:2")
    assert "The question quotes a lesson" in acme.prompt(fde, "architecture:3")
    fde("report", "acme")
    report = fde.read("acme-report.html")
    assert "Globex" not in report and "ninety" not in report


def test_a_person_who_quotes_a_lesson_is_warned(fde):
    finish(fde, "globex", LESSON)
    acme.reach(fde, "architecture")
    acme.put(fde, "architecture", f"{acme.ARCHITECTURE}\n{TEXT}\n")
    fde("sync", "acme", "push")
    assert "architecture.md quotes a lesson" in fde("status", "acme").all
