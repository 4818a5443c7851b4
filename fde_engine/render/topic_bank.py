"""The topics that every interview starts from."""

from pydantic import BaseModel

from fde_engine.render.templates import Templates

_FILE = "topics.toml"


class BankTopic(BaseModel, defer_build=True):
    title: str
    priority: str
    covers: str = ""
    why: str
    hypothesis: str
    questions: list[str]
    decision: str


class TopicBank(BaseModel, defer_build=True):
    topics: list[BankTopic]


def bank_topics(templates: Templates, platform: str) -> list[BankTopic]:
    """A platform's topic takes the place of the general one on its subject. The user's own bank is kept whole."""
    topics = templates.sheet(_FILE, TopicBank).topics
    if templates.is_own(_FILE) or not templates.path(f"platforms/{platform}/{_FILE}").is_file():
        return topics
    platform_topics = templates.sheet(_FILE, TopicBank, platform).topics
    by_subject = {topic.covers or topic.title: topic for topic in (*topics, *platform_topics)}
    return list(by_subject.values())
