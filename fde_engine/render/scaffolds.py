"""The first text of each authored document, filled with what is already known."""

from collections.abc import Sequence

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Lesson
from fde_engine.render.template_names import engagement_names
from fde_engine.render.templates import Templates
from fde_engine.render.topic_bank import bank_topics


def scaffold(templates: Templates, engagement: Engagement, name: str) -> str:
    if name == "topics":
        return topics(templates, engagement, engagement.state.lessons)
    return templates.render(f"scaffolds/{name}.md.j2", **engagement_names(templates, engagement))


def starting_text(templates: Templates, engagement: Engagement, name: str) -> str:
    """What an author starts from: the document, or its scaffold if it is not written yet."""
    text = engagement.texts[name]
    return text if text.strip() else scaffold(templates, engagement, name)


def topics(templates: Templates, engagement: Engagement, lessons: Sequence[Lesson]) -> str:
    """The bank, and a topic for each assumption and lesson. Topics that exist are kept, and only added to."""
    existing = engagement.texts.get("topics", "")
    tested = {id for topic in engagement.items("T") for id in topic.tests}
    untested = [a for a in engagement.items("A") if a.id not in tested and not engagement.is_settled(a)]
    if existing.strip() and not untested:
        return existing
    added = templates.render(
        "scaffolds/topics.md.j2",
        **engagement_names(templates, engagement),
        bank=[] if existing.strip() else bank_topics(templates, engagement.state.platform),
        assumptions=untested,
        lessons=[] if existing.strip() else lessons,
        first=1 + max((int(topic.id[1:]) for topic in engagement.items("T")), default=0),
    )
    return f"{existing.rstrip()}\n\n{added}".lstrip()
