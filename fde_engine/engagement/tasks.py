"""A task is what one worker is given: a document, the prototype or a milestone."""

from typing import Literal, NamedTuple

from fde_engine.documents.catalog import WORKERS_DOCUMENTS, Document


class Task(NamedTuple):
    kind: Literal["document", "prototype", "milestone"]
    id: str  # The document's name, "prototype", or the milestone's id. The journal stores only this.

    @classmethod
    def from_id(cls, id: str) -> "Task":
        if id in WORKERS_DOCUMENTS:
            return cls("document", id)
        return cls("prototype" if id == "prototype" else "milestone", id)

    @property
    def is_code(self) -> bool:
        return self.kind != "document"

    @property
    def document(self) -> Document:
        """The document that a document task writes."""
        return WORKERS_DOCUMENTS[self.id]

    def __str__(self) -> str:
        return self.id


PROTOTYPE = Task.from_id("prototype")
TOPICS = Task.from_id("topics")
PROPOSALS = Task.from_id("proposals")
