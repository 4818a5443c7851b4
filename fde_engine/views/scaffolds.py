"""The first text of each authored document, filled with what is already known."""

from collections.abc import Sequence

from fde_engine.engagement.events import Lesson
from fde_engine.engagement.snapshot import Engagement
from fde_engine.views.templates import Templates


def scaffold(templates: Templates, engagement: Engagement, name: str) -> str:
    if name == "topics":
        return topics(templates, engagement, engagement.state.lessons)
    return templates.render(f"scaffolds/{name}.md.j2", engagement=engagement, templates=templates)


def topics(templates: Templates, engagement: Engagement, lessons: Sequence[Lesson]) -> str:
    """The bank, and a topic for each assumption and lesson. Topics that exist are kept, and only added to."""
    existing = engagement.texts.get("topics", "")
    tested = {id for topic in engagement.items("T") for id in topic.tests}
    untested = [a for a in engagement.items("A") if a.id not in tested and not engagement.is_settled(a)]
    if existing.strip() and not untested:
        return existing
    added = templates.render(
        "scaffolds/topics.md.j2",
        engagement=engagement,
        bank=[] if existing.strip() else templates.topic_bank.topics,
        assumptions=untested,
        lessons=[] if existing.strip() else lessons,
        first=1 + max((int(topic.id[1:]) for topic in engagement.items("T")), default=0),
    )
    return f"{existing.rstrip()}\n\n{added}".lstrip()
