"""The facts of workers' attempts, their questions and their reviews."""

from typing import Literal

from pydantic import Field

from fde_engine.engagement.facts.base import (
    BaseFact,
    Blob,
    Commit,
    Later,
    Outcome,
    Value,
)


class AttemptStarted(BaseFact):
    kind: Literal["attempt-started"] = "attempt-started"
    attempt: str
    task: str
    task_hash: str
    visit: str
    worker: str
    base: Commit | None = None
    team: str = ""
    ticket: str = ""  # The slug of its task document, if it was delegated over the bus.
    lease: float = 0  # Seconds without a sign of life, after which a delegated attempt expires.
    steerings: Later[int] = 0  # How often its task had been steered. Any more were unknown to its worker.


class DirectiveSent(BaseFact):
    kind: Literal["directive-sent"] = "directive-sent"
    ticket: str


class AttemptTaken(BaseFact):
    """A delegated attempt has changed hands: a holder of its role took it, or its ticket was reassigned."""

    kind: Literal["attempt-taken"] = "attempt-taken"
    attempt: str
    agent: str

    @property
    def format(self) -> int:
        return 2


class QuestionAsked(BaseFact):
    kind: Literal["question-asked"] = "question-asked"
    attempt: str
    text: str


class QuestionAnswered(BaseFact):
    kind: Literal["question-answered"] = "question-answered"
    attempt: str
    question: str
    text: str


class ReviewPolicySet(BaseFact):
    kind: Literal["review-policy-set"] = "review-policy-set"
    required: bool = False
    different_model: bool = False
    reviewers: tuple[str, ...] = ()


class ReviewRequested(BaseFact):
    kind: Literal["review-requested"] = "review-requested"
    subject: str  # A document's name or a milestone's id.
    head: Commit  # The document's blob, or the milestone's commit.
    reviewer: str
    team: str


class Reviewed(BaseFact):
    kind: Literal["reviewed"] = "reviewed"
    subject: str
    head: Commit
    reviewer: str
    approved: bool
    note: str = ""
    model: str = ""
    asked: Later[str] = ""  # The role or the other agent that the request named, for whom the reviewer stood in.

    @property
    def format(self) -> int:
        return 2 if self.asked else 1


class Usage(Value):
    """What an attempt took, on its worker's word. None is unknown, which is not zero."""

    model: str = ""
    input_tokens: int | None = None  # Cached ones included.
    output_tokens: int | None = None
    cost: float | None = None  # US dollars.
    seconds: float | None = None


class AttemptSubmitted(BaseFact):
    kind: Literal["attempt-submitted"] = "attempt-submitted"
    attempt: str
    commit: Commit
    before_work: bool = False  # Only format 1 sets it. Now the trial finds that out.
    usage: Usage = Field(default_factory=Usage)
    output: Blob | None = None  # The worker's transcript.
    note: str = ""  # What hindered the worker, to tell if the work is refused.


class AttemptEnded(BaseFact):
    kind: Literal["attempt-ended"] = "attempt-ended"
    attempt: str
    outcome: Outcome
    detail: str = ""
    usage: Usage = Field(default_factory=Usage)  # These two are set if it submitted no commit.
    output: Blob | None = None
    draft: Blob | None = None  # A document that was refused.

    @property
    def requires(self) -> tuple[str, ...]:
        if self.outcome == "outage":
            return ("outages",)
        return ("questions",) if self.outcome == "asked" else ()


class RetriesGranted(BaseFact):
    kind: Literal["retries-granted"] = "retries-granted"
    task: str


class TaskSteered(BaseFact):
    """A person's note for the task's workers, or their word that it is to stop."""

    kind: Literal["task-steered"] = "task-steered"
    task: str
    note: str = ""
    cancels: bool = False

    @property
    def requires(self) -> tuple[str, ...]:
        return ("steering",)


class WorkKept(BaseFact):
    """What an attempt had done when it was cut short. It is where the next one starts, and is evidence of nothing."""

    kind: Literal["work-kept"] = "work-kept"
    attempt: str
    commit: Commit | None = None
    bundle: Blob | None = None  # What the commit adds to the attempt's base. With none, only one machine has it.
    draft: Blob | None = None

    @property
    def format(self) -> int:
        return 2
