"""What the journal stores. One operation is one event, and an event holds one or more facts."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from fde_engine.engagement.lifecycle import Phase

FORMAT = 1

Gate = Literal["architecture", "plan", "verification"]
Verdict = Literal["validated", "killed", "parked"]
How = Literal["terminal", "relayed"]
Origin = Literal["author", "engine", "outside", "merge"]
Outcome = Literal["accepted", "failed", "interrupted", "quota", "superseded"]
DataMode = Literal["sample", "Fulcra live read", "Fulcra live read/write"]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Started(Model):
    kind: Literal["started"] = "started"
    title: str
    at: str = ""  # Set when it was started outside, earlier than its import.


class SourceAdded(Model):
    kind: Literal["source-added"] = "source-added"
    original: str
    blob: str
    text: str | None  # The path of the extracted text; None when the original holds none.
    warnings: tuple[str, ...] = ()


class Revised(Model):
    """A new version of a file. `replaces` holds the operations whose versions the writer built on."""

    kind: Literal["revised"] = "revised"
    path: str
    blob: str | None  # None deletes the file.
    replaces: tuple[str, ...] = ()
    origin: Origin = "author"
    conflict: bool = False


class Answered(Model):
    kind: Literal["answered"] = "answered"
    topic: str
    title: str
    question: str = ""  # Empty when the text answers the whole topic.
    text: str
    parked: bool = False


class VerdictGiven(Model):
    kind: Literal["verdict-given"] = "verdict-given"
    assumption: str
    title: str
    verdict: Verdict
    topic: str = ""


class Decided(Model):
    kind: Literal["decided"] = "decided"
    text: str


class Approved(Model):
    kind: Literal["approved"] = "approved"
    gate: Gate
    by: str
    how: How
    covers: dict[str, str]


class Rejected(Model):
    kind: Literal["rejected"] = "rejected"
    gate: Gate
    by: str
    reason: str
    covers: dict[str, str]


class PhaseEntered(Model):
    """A move. It leaves one visit, or several when it settles moves that disagreed."""

    kind: Literal["phase-entered"] = "phase-entered"
    leaves: tuple[str, ...]
    source: Phase
    phase: Phase
    reason: str = ""
    stopped: bool = False
    ungated: bool = False
    at: str = ""  # Set when the move was made outside, earlier than its import.
    waiver: str = ""
    waived: dict[str, str] = {}  # Blocker key to message.
    failures: tuple[str, ...] = ()
    verified: dict[str, str] = {}  # What the verification approval had to cover on leaving prototype.
    tree: str = ""


class ResultRecorded(Model):
    """Evidence for one check or milestone: a command that the engine ran, or a person's sign-off."""

    kind: Literal["result-recorded"] = "result-recorded"
    item: str
    item_hash: str
    passed: bool
    commit: str
    tree: str
    landed: bool = True  # False for the code of an attempt that was refused.
    command: str = ""
    exit_code: int | None = None
    timed_out: bool = False
    seconds: float = 0
    output: str | None = None
    tail: str = ""
    before_work: bool = False
    data_mode: DataMode = "sample"
    attested_by: str = ""
    how: How | None = None


class AttemptStarted(Model):
    kind: Literal["attempt-started"] = "attempt-started"
    attempt: str
    task: str
    task_hash: str
    visit: str
    worker: str


class AttemptSubmitted(Model):
    kind: Literal["attempt-submitted"] = "attempt-submitted"
    attempt: str
    commit: str
    before_work: bool = False
    output: str | None = None  # What the worker printed.


class AttemptEnded(Model):
    kind: Literal["attempt-ended"] = "attempt-ended"
    attempt: str
    outcome: Outcome
    detail: str = ""
    output: str | None = None  # What the worker printed, if it submitted no commit.
    draft: str | None = None  # A document that was refused.


class RetriesGranted(Model):
    kind: Literal["retries-granted"] = "retries-granted"
    task: str


class CodeSaved(Model):
    """A new integration head. `replaces` holds the operations whose heads it built on."""

    kind: Literal["code-saved"] = "code-saved"
    commit: str
    tree: str
    replaces: tuple[str, ...] = ()


Fact = (
    Started
    | SourceAdded
    | Revised
    | Answered
    | VerdictGiven
    | Decided
    | Approved
    | Rejected
    | PhaseEntered
    | ResultRecorded
    | AttemptStarted
    | AttemptSubmitted
    | AttemptEnded
    | RetriesGranted
    | CodeSaved
)


class Event(Model):
    format: int = FORMAT
    seq: int  # One more than the highest among its parents.
    op: str  # Events that share it are one operation, repeated.
    parents: tuple[str, ...]
    at: str  # Shown to people; never used to order anything.
    actor: str
    facts: tuple[Annotated[Fact, Field(discriminator="kind")], ...]
