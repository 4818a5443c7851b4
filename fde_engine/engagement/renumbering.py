"""Finding the topic that something was said about, after the topics have been renumbered or reworded."""

from collections.abc import Callable, Sequence

from fde_engine.documents.items import Item


def present_id(
    id: str, title: str, question: str, topics: Sequence[Item], topics_then: Callable[[], Sequence[Item]]
) -> str:
    """The id that a topic has now. If it is gone and another has its id, the result is the id of no topic.

    The earlier topics are asked for only if the title does not tell, because they must be fetched and parsed.
    """
    if not id.startswith("T"):
        return id
    namesakes = [topic for topic in topics if topic.title == title]
    if len(namesakes) == 1:
        return namesakes[0].id

    earlier = {topic.id: topic for topic in topics_then()}
    then = earlier.get(id, Item(id, title, path="", line=0))
    other_titles = {topic.title for topic in earlier.values()} - {then.title}
    candidates = namesakes or [topic for topic in topics if topic.title not in other_titles]
    likeness = {topic.id: _likeness(topic, then, question) for topic in candidates}
    best = max(likeness, key=lambda other: (likeness[other], other == id), default=None)
    if best and any(likeness[best]):
        return best

    holder = next((topic for topic in topics if topic.id == id), None)
    if holder is None or (holder in candidates and not _is_about_something_else(holder, then)):
        return id
    return f"former {id}"


def _likeness(topic: Item, then: Item, question: str) -> tuple[bool, int, int]:
    """Whether it asks the very question, how many subjects and assumptions it shares, and how many questions."""
    return (
        question in topic.questions,
        len(_subjects(topic) & _subjects(then)),
        len(set(topic.questions) & set(then.questions)),
    )


def _is_about_something_else(topic: Item, then: Item) -> bool:
    return bool(_subjects(topic) and _subjects(then))


def _subjects(topic: Item) -> set[str]:
    return {*topic.covers, *topic.tests}
