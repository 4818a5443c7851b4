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
    call: str = ""
    traps: list[str] = []


class Capabilities(BaseModel):
    checked: str
    against: str
    client: str
    primitives: dict[str, Primitive]
    types: dict[str, str]
    gaps: dict[str, str]
