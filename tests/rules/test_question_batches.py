from fde_engine.render import scaffolds
from fde_engine.render.templates import Templates
from fde_engine.rules import question_batches
from tests.rules.builder import Builder


def interviewing(platform="none"):
    acme = Builder(platform).write("brief").move("interview")
    return acme.write("topics", scaffolds.topics(Templates(), acme.engagement))


def topics_asked(acme):
    return [question.topic.id for question in question_batches.next_batch(acme.engagement)]


def test_the_first_batch_starts_with_the_real_files_and_covers_rules_and_what_must_never_happen():
    for platform in ("none", "fulcra"):
        acme = interviewing(platform)
        assert topics_asked(acme) == ["T4", "T1", "T2", "T3", "T5", "T6", "T7", "T8"]
        batch = question_batches.next_batch(acme.engagement)
        assert "real files" in batch[0].text and "never happen" in batch[-1].text


def test_assumptions_come_before_any_second_question_unless_they_are_settled():
    acme = interviewing()
    for question in question_batches.next_batch(acme.engagement):
        acme.answer(question.topic.id, question=question.text)
    assert topics_asked(acme)[:3] == ["T11", "T12", "T4"]
    assert topics_asked(acme.verdict("A1", "killed"))[:2] == ["T12", "T4"]
