"""An engagement as its client may see it: with nothing of what other clients taught us."""

from copy import copy

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.rules import lessons, proposals, question_batches

# Lessons are kept out of the documents. Format 1 made a topic of each, under this title, and those are still stored.
_FROM_PLAYBOOK = "From the playbook"
_IN_PLACE_OF_A_LESSON = "A further question"


def quotes_a_lesson(engagement: Engagement, text: str) -> bool:
    return _FROM_PLAYBOOK in text or lessons.line_of_quote(engagement, text) is not None


def is_from_playbook(engagement: Engagement, topic: Item) -> bool:
    return topic.title == _IN_PLACE_OF_A_LESSON or quotes_a_lesson(engagement, topic.title)


def open_questions(engagement: Engagement) -> list[question_batches.Question]:
    """The interview's open questions that may be put to the client in writing, the most decisive first."""
    return [question for question in question_batches.open_questions(engagement) if may_be_put(engagement, question)]


def may_be_put(engagement: Engagement, question: question_batches.Question) -> bool:
    return not (is_from_playbook(engagement, question.topic) or quotes_a_lesson(engagement, question.text))


def first_questions(engagement: Engagement) -> list[question_batches.Question]:
    """One for each topic that has no answer and cannot wait. One that only tests an assumption is put as that."""
    found: dict[str, question_batches.Question] = {}
    for question in open_questions(engagement):
        topic = question.topic
        is_due = topic.is_required or not (topic.tests or topic.priority == "P3")
        if is_due and not engagement.is_answered(topic):
            found.setdefault(topic.id, question)
    return list(found.values())


def next_questions(engagement: Engagement) -> list[question_batches.Question]:
    """The others are offered once the first ones have their answers."""
    return first_questions(engagement) or open_questions(engagement)


def open_proposals(engagement: Engagement) -> list[proposals.OpenProposal]:
    every = proposals.open_proposals(engagement)
    return [one for one in every if may_be_put(engagement, question_batches.Question(one.topic, one.fact.question))]


def without_lessons(engagement: Engagement) -> Engagement:
    """No lesson can be reached from it. Where one was made a topic, the client's answer stays and its words go."""
    has_lessons = engagement.state.lessons or engagement.texts.get("retro")
    if not has_lessons and _FROM_PLAYBOOK not in engagement.texts.get("topics", ""):
        return engagement

    def cleared(text: str) -> str:
        return _IN_PLACE_OF_A_LESSON if quotes_a_lesson(engagement, text) else text

    state = copy(engagement.state)
    state.answers = []
    for entry in engagement.answers:
        words = {"title": cleared(entry.fact.title), "question": cleared(entry.fact.question)}
        state.answers.append(entry._replace(fact=entry.fact.model_copy(update=words), documents=state.documents))
    state.waivers = []
    for waiver in engagement.state.waivers:
        waived = {key: cleared(message) for key, message in waiver.fact.waived.items()}
        state.waivers.append(waiver._replace(fact=waiver.fact.model_copy(update={"waived": waived})))
    state.lessons = ()
    # Whether the work is complete goes by the ids in the retro, so those stay.
    retro = "".join(f"### {lesson.id}: A lesson\n" for lesson in engagement.items("L"))
    texts = {**engagement.texts, "retro": retro}
    without = Engagement(engagement.slug, state, texts, engagement.vocabulary, engagement.local, engagement.stored_text)
    for topic in without.items("T"):
        if is_from_playbook(engagement, topic):
            without.by_id[topic.id] = topic._replace(title=_IN_PLACE_OF_A_LESSON, prose="")
        elif quotes_a_lesson(engagement, topic.prose):
            kept = [question for question in topic.questions if not quotes_a_lesson(engagement, question)]
            without.by_id[topic.id] = topic._replace(prose="\n".join(f"- {question}" for question in kept))
    return without
