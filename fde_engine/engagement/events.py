"""What the journal stores. One operation is one event, and an event holds one or more facts."""

from dataclasses import field
from typing import Annotated, Literal

from fde_engine.engagement.lifecycle import Phase
from fde_engine.model import Model

FORMAT = 1

Gate = Literal["architecture", "plan", "verification"]
Verdict = Literal["validated", "killed", "parked"]
How = Literal["terminal", "elicited", "relayed"]  # Elicited: the engine asked the person through an MCP client.
Origin = Literal["author", "engine", "outside", "merge"]
Outcome = Literal["accepted", "failed", "interrupted", "unstarted", "quota", "superseded", "expired"]
DataMode = Literal["sample", "Fulcra live read", "Fulcra live read/write"]
# These become paths and arguments of git, so nothing else may pass for one.
Blob = Annotated[str, "pattern", "^[0-9a-f]{64}$"]
Commit = Annotated[str, "pattern", "^[0-9a-f]{40,64}$"]


class Started(Model):
    kind: Literal["started"] = "started"
    title: str
    at: str = ""  # These two are set when it was started outside, earlier than its import.
    updated_at: str = ""


class SourceAdded(Model):
    kind: Literal["source-added"] = "source-added"
    original: str
    blob: Blob
    text: str | None  # The path of the extracted text; None when the original holds none.
    warnings: tuple[str, ...] = ()


class Revised(Model):
    """A new version of a file. `replaces` holds the operations whose versions the writer built on."""

    kind: Literal["revised"] = "revised"
    path: str
    blob: Blob | None  # None deletes the file.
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
    note: str = ""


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
    waived_by: str = ""
    waived: dict[str, str] = field(default_factory=dict)  # Blocker key to message.
    failures: tuple[str, ...] = ()
    verified: dict[str, str] = field(default_factory=dict)  # What the verification's approval had to cover.
    tree: str = ""


class DataType(Model):
    id: str
    name: str
    records: int = 0  # How many arrived in the days that were looked at.


class Discovered(Model):
    kind: Literal["discovered"] = "discovered"
    days: int
    types: tuple[DataType, ...]


class Provisioned(Model):
    """A custom type or a tag that exists in the account. The latest for a key holds."""

    kind: Literal["provisioned"] = "provisioned"
    key: str
    name: str
    id: str
    fields: dict[str, str] = field(default_factory=dict)


class Lesson(Model):
    title: str
    text: str = ""
    tags: tuple[str, ...] = ()
    seen_in: tuple[str, ...] = ()  # Slugs. There are none if it was written into the playbook by hand.

    @property
    def origin(self) -> str:
        count = f"{len(self.seen_in)} engagements: " if len(self.seen_in) > 1 else ""
        return f"Seen in {count}{', '.join(self.seen_in) or 'the playbook'}"


class LessonsRecalled(Model):
    kind: Literal["lessons-recalled"] = "lessons-recalled"
    lessons: tuple[Lesson, ...]


class Observation(Model):
    """What Fulcra told the engine about one type that a check reads or writes."""

    need: str
    access: Literal["read", "write"]
    data_type: str = ""
    records: int = 0  # For a read, those held in the last `days`. For a write, the new ones.
    days: int = 0
    backdated: int = 0  # Appeared during the run, but dated before it.
    waited: float = 0
    trouble: str = ""  # Why nothing could be counted.


class ResultRecorded(Model):
    """Evidence for one check or milestone: a command that the engine ran, or a person's sign-off."""

    kind: Literal["result-recorded"] = "result-recorded"
    item: str
    item_hash: str
    covers: dict[str, str]  # The hash of the item and of each need that it cites.
    passed: bool
    commit: str
    tree: str
    landed: bool = True  # False for the code of an attempt that was refused.
    command: str = ""
    exit_code: int | None = None
    timed_out: bool = False
    seconds: float = 0
    output: Blob | None = None
    tail: str = ""
    before_work: bool = False
    rerun: bool = False  # It passed before, and was run again only because other code changed.
    observed: tuple[Observation, ...] = ()
    attested_by: str = ""
    how: How | None = None


class AttemptStarted(Model):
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


class DirectiveSent(Model):
    kind: Literal["directive-sent"] = "directive-sent"
    ticket: str


class QuestionAsked(Model):
    kind: Literal["question-asked"] = "question-asked"
    attempt: str
    text: str


class QuestionAnswered(Model):
    kind: Literal["question-answered"] = "question-answered"
    attempt: str
    question: str
    text: str


class ReviewPolicySet(Model):
    kind: Literal["review-policy-set"] = "review-policy-set"
    required: bool = False
    different_model: bool = False
    reviewers: tuple[str, ...] = ()


class ReviewRequested(Model):
    kind: Literal["review-requested"] = "review-requested"
    subject: str  # A document's name or a milestone's id.
    head: Commit  # The document's blob, or the milestone's commit.
    reviewer: str
    team: str


class Reviewed(Model):
    kind: Literal["reviewed"] = "reviewed"
    subject: str
    head: Commit
    reviewer: str
    approved: bool
    note: str = ""
    model: str = ""


class Usage(Model):
    """What an attempt took, on its worker's word. None is unknown, which is not zero."""

    model: str = ""
    input_tokens: int | None = None  # Cached ones included.
    output_tokens: int | None = None
    cost: float | None = None  # US dollars.
    seconds: float | None = None


class AttemptSubmitted(Model):
    kind: Literal["attempt-submitted"] = "attempt-submitted"
    attempt: str
    commit: Commit
    before_work: bool = False
    usage: Usage = Usage()
    output: Blob | None = None  # The worker's transcript.
    note: str = ""  # What hindered the worker, to tell if the work is refused.


class AttemptEnded(Model):
    kind: Literal["attempt-ended"] = "attempt-ended"
    attempt: str
    outcome: Outcome
    detail: str = ""
    usage: Usage = Usage()  # These two are set if it submitted no commit.
    output: Blob | None = None
    draft: Blob | None = None  # A document that was refused.


class RetriesGranted(Model):
    kind: Literal["retries-granted"] = "retries-granted"
    task: str


class CodeSaved(Model):
    """A new integration head. `replaces` holds the operations whose heads it built on."""

    kind: Literal["code-saved"] = "code-saved"
    commit: Commit
    tree: str
    root: Commit  # Its first ancestor, by which a repo is known to be this engagement's.
    replaces: tuple[str, ...] = ()
    bundle: Blob | None = None  # The commits that no earlier head or named remote holds, if there are any.


class RemoteNamed(Model):
    """A git remote that holds these commits, so that bundles need not."""

    kind: Literal["remote-named"] = "remote-named"
    url: str
    commits: tuple[Commit, ...]


class Parked(Model):
    kind: Literal["parked"] = "parked"
    next_actions: tuple[str, ...] = ()
    open_questions: tuple[str, ...] = ()
    uncommitted: tuple[str, ...] = ()


class LossAccepted(Model):
    """A person chose to go on without events, files or bundles that are missing or corrupt."""

    kind: Literal["loss-accepted"] = "loss-accepted"
    events: tuple[str, ...]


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
    | RemoteNamed
    | Parked
    | LossAccepted
    | DirectiveSent
    | QuestionAsked
    | QuestionAnswered
    | ReviewPolicySet
    | ReviewRequested
    | Reviewed
    | Discovered
    | Provisioned
    | LessonsRecalled
)


def blobs_of(fact: Fact) -> list[str]:
    return [blob for name in ("blob", "output", "draft", "bundle") if (blob := getattr(fact, name, None))]


class Event(Model):
    format: int = FORMAT
    seq: int  # One more than the highest among its parents.
    op: str  # Events that share it are one operation, repeated.
    parents: tuple[str, ...]
    at: str  # Shown to people; never used to order anything.
    actor: str
    model: str = ""  # The model that the actor says it is.
    facts: Annotated[tuple[Fact, ...], "min_length", 1]
