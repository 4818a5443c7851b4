"""A reason why an engagement cannot move on, with what clears it."""

from typing import Literal, NamedTuple

StepKind = Literal[
    "repair",
    "settle",
    "resolve",
    "document",
    "interview",
    "approve",
    "trust",
    "prototype",
    "milestone",
    "verify",
    "attest",
    "waive",
    "stuck",
    "question",
    "review",
    "collect",
    "advance",
    "complete",
]


class Blocker(NamedTuple):
    code: str
    message: str
    fix: str
    step: StepKind  # The kind of step that clears it,
    subject: str  # and the document, gate or item that the step is about.
    waiver: Literal["any", "named", "never"] = "any"
    item: str = ""
    item_hash: str = ""
    path: str = ""
    line: int = 0

    @property
    def key(self) -> str:
        """Names it in a waiver. Lines move, so the line is no part of it."""
        return f"{self.code}:{self.subject}:{self.item or self.message}:{self.item_hash}"

    @property
    def located(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else self.message

    def as_json(self) -> dict[str, object]:
        place = {"item": self.item or None, "path": self.path or None, "line": self.line or None}
        return {"code": self.code, "message": self.message, "fix": self.fix, "waiver": self.waiver, **place}

    def __str__(self) -> str:
        return f"{self.located} {self.fix}"
