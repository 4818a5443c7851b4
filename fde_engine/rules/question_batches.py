"""Which of the interview's questions to put to the client next."""

from typing import NamedTuple

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement

BATCH = 8  # The most questions that a client is asked at once.


class Question(NamedTuple):
    topic: Item
    text: str


def next_batch(engagement: Engagement) -> list[Question]:
    return open_questions(engagement)[:BATCH]


def open_questions(engagement: Engagement) -> list[Question]:
    """The most decisive first. A topic lists its own in that order, so each gets one before any gets a second."""
    topics = [topic for topic in engagement.items("T") if not _has_done_its_job(engagement, topic)]
    found = [Question(topic, text) for topic in topics for text in engagement.open_questions(topic)]
    return sorted(found, key=_place)


def by_topic(engagement: Engagement, questions: list[Question]) -> dict[Item, list[str]]:
    """The questions under their topics. A topic that has none among them follows if it is there to give a verdict."""
    found: dict[Item, list[str]] = {}
    for question in questions:
        found.setdefault(question.topic, []).append(question.text)
    for topic in engagement.items("T"):
        if topic.tests and not _has_its_verdicts(engagement, topic):
            found.setdefault(topic, [])
    return found


def _has_done_its_job(engagement: Engagement, topic: Item) -> bool:
    """Whether it is there only to test assumptions, and each has its verdict."""
    return bool(topic.tests) and not topic.is_required and _has_its_verdicts(engagement, topic)


def _has_its_verdicts(engagement: Engagement, topic: Item) -> bool:
    return all(engagement.is_settled(engagement.by_id[id]) for id in topic.tests if id in engagement.by_id)


def _place(question: Question) -> tuple[bool, int, bool, bool]:
    """The data comes first of all, since the client's real files may answer the rest."""
    topic = question.topic
    can_wait = topic.priority == "P3" and not topic.is_required
    return can_wait, topic.questions.index(question.text), not topic.is_required, "data" not in topic.covers
