"""The facts of what the client said, and of what was proposed to them."""

from typing import Literal

from fde_engine.engagement.facts.base import (
    BaseFact,
    How,
    Later,
    Value,
    Verdict,
)
from fde_engine.hashing import digest


class Quote(Value):
    """Words that the engine found in a source."""

    source: str  # The path of the source's text.
    words: str
    time: str = ""  # The place in a call, or the date of a mail.
    machine_heard: bool = False

    @property
    def place(self) -> str:
        name = self.source.rpartition("/")[2].removesuffix(".md")
        return f"{name}, {self.time}" if self.time else name


class Answered(BaseFact):
    kind: Literal["answered"] = "answered"
    topic: str
    title: str
    question: str = ""  # Empty when the text answers the whole topic.
    text: str
    parked: bool = False
    by: Later[str] = ""  # The speaker.
    quote: Later[Quote | None] = None  # What it rests on, if it was proposed from a source.
    corrects: Later[str] = ""  # The key of the answer that it replaces.

    @property
    def key(self) -> str:
        """Its name in a correction. A renumbered topic leaves it as it is."""
        return digest(self.title, self.question, self.text, self.parked, self.by)[:16]

    @property
    def format(self) -> int:
        return 2 if self.by or self.quote or self.corrects else 1

    @property
    def requires(self) -> tuple[str, ...]:
        return ("speakers",) if self.corrects else ()


class VerdictGiven(BaseFact):
    kind: Literal["verdict-given"] = "verdict-given"
    assumption: str
    title: str
    verdict: Verdict
    topic: str = ""
    by: Later[str] = ""
    settles: Later[bool] = False  # It ends a dispute.

    @property
    def requires(self) -> tuple[str, ...]:
        return ("speakers",) if self.by else ()


class Proposed(BaseFact):
    """An answer, with or without a verdict, that a worker or an agent drew from a source. It settles nothing."""

    kind: Literal["proposed"] = "proposed"
    topic: str
    title: str
    question: str = ""
    text: str = ""  # The proposer's wording of the answer. With none, the quote is the answer.
    assumption: str = ""
    assumption_title: str = ""
    verdict: Verdict | None = None
    speaker: str = ""
    quote: Quote

    @property
    def key(self) -> str:
        about = self.title, self.question, self.assumption_title
        return digest(about, self.text, self.verdict, self.speaker, self.quote.source, self.quote.words)[:16]

    @property
    def format(self) -> int:
        return 2


class ProposalsRuled(BaseFact):
    """A person went through proposals, each named by its key. The same event holds the answers that came of it."""

    kind: Literal["proposals-ruled"] = "proposals-ruled"
    by: str
    how: How
    confirmed: tuple[str, ...] = ()
    corrected: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def format(self) -> int:
        return 2


class GuessRuled(BaseFact):
    """The client's verdict on one of the engineer's guesses, which is known by its words."""

    kind: Literal["guess-ruled"] = "guess-ruled"
    guess: str
    verdict: Verdict
    words: str = ""
    by: str = ""

    @property
    def requires(self) -> tuple[str, ...]:
        return ("guesses",)
