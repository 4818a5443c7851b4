"""A reason why an engagement cannot move on, with what clears it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from fde_engine.errors import FdeError
from fde_engine.remedies import Remedy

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
    "cancelled",
    "question",
    "guess",
    "review",
    "collect",
    "advance",
    "round",
    "request",
    "complete",
]


class Blocker(NamedTuple):
    code: str
    message: str
    remedy: Remedy
    step: StepKind  # The kind of step that clears it.
    subject: str = ""  # The document, gate or item that the step is about.
    waiver: Literal["any", "named", "never"] = "any"  # Which waivers pass it.
    item: str = ""
    item_hash: str = ""
    case: str = ""  # With no item, this tells it from other blockers of the same code and subject.
    path: str = ""
    line: int = 0

    @property
    def key(self) -> str:
        """Its name in a stored waiver. Messages get reworded and lines move, so neither is a part of it."""
        return "/".join([self.code, self.subject, self.item or self.case, self.item_hash])

    @property
    def located(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else self.message


class Blocked(FdeError):
    """A refusal that lists every blocker in the way."""

    def __init__(self, what: str, blockers: Sequence[Blocker], remedy: Remedy | str) -> None:
        super().__init__("blocked", f"Cannot {what}:", remedy)
        self.blockers = blockers
