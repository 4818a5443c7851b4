"""The data that ships beside the templates: the topic bank and the capability sheet."""

from fde_engine.engagement.events import Model


class BankTopic(Model):
    title: str
    priority: str
    covers: str = ""
    why: str
    hypothesis: str
    questions: list[str]
    decision: str


class TopicBank(Model):
    topics: list[BankTopic]


class Primitive(Model):
    suits: str


class Capabilities(Model):
    primitives: dict[str, Primitive]
