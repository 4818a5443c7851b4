"""The data that ships beside the templates: the topic bank and the capability sheet."""

from pydantic import BaseModel


class BankTopic(BaseModel):
    title: str
    priority: str
    covers: str = ""
    why: str
    hypothesis: str
    questions: list[str]
    decision: str


class TopicBank(BaseModel):
    topics: list[BankTopic]


class Primitive(BaseModel):
    suits: str


class Capabilities(BaseModel):
    primitives: dict[str, Primitive]
