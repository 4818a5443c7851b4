"""The facts that a journal stores. Their names, fields and values are a stored format: see docs/data-model.md."""

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from fde_engine.hashing import digest
from fde_engine.phases import Phase, before
from fde_engine.text import one_line

Gate = Literal["architecture", "plan", "verification"]
Approvable = Literal[Gate, "delivery"]
Verdict = Literal["validated", "killed", "parked"]
# Elicited: the engine asked the person through an MCP client. Link: they used their own link to the web pages.
How = Literal["terminal", "elicited", "relayed", "link"]
Origin = Literal["author", "engine", "outside", "merge"]
Outcome = Literal["accepted", "failed", "interrupted", "unstarted", "quota", "superseded", "expired", "asked"]
StepOutcome = Literal["passed", "failed", "not run"]
DataMode = Literal["sample", "Fulcra live read", "Fulcra live read/write"]
# These become paths and arguments of git, so nothing else may pass for one.
Blob = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Commit = Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")]


def _inside_the_repo(path: str) -> str:
    if path and {"", ".", "..", ".git"}.intersection(path.lower().split("/")):
        raise ValueError("not a folder of a repo")
    return path


Folder = Annotated[str, AfterValidator(_inside_the_repo)]  # From the repo's top, which is itself empty.


def is_empty(value: object) -> bool:
    """A field that format 1 lacks is left out while it is empty, so that the ids hashed from facts stay the same."""
    return not value


T = TypeVar("T")
Later = Annotated[T, Field(exclude_if=is_empty)]  # A field that format 1 lacks.


class Value(BaseModel):
    """A fact, or a part of one. Its schema is built when first used, since most commands only read whole events."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class BaseFact(Value):
    @property
    def format(self) -> int:
        """The earliest format whose readers take this fact rightly, or know that they may pass over it."""
        return 2 if self.requires else 1

    @property
    def requires(self) -> tuple[str, ...]:
        """The features that an engine must have to go on past this fact. Each is listed in `event.FEATURES`."""
        return ()


class Started(BaseFact):
    kind: Literal["started"] = "started"
    title: str
    at: str = ""  # These two are set when it was started outside, earlier than its import.
    updated_at: str = ""
    platform: Later[str] = ""  # Empty for the first platform, as in format 1.

    @property
    def requires(self) -> tuple[str, ...]:
        return ("platforms",) if self.platform else ()


class Retitled(BaseFact):
    kind: Literal["retitled"] = "retitled"
    title: str

    @property
    def format(self) -> int:
        return 2


class PlatformChosen(BaseFact):
    """A change of platform after the start."""

    kind: Literal["platform-chosen"] = "platform-chosen"
    platform: str

    @property
    def requires(self) -> tuple[str, ...]:
        return ("platforms",)


class SourceAdded(BaseFact):
    kind: Literal["source-added"] = "source-added"
    original: str
    blob: Blob
    text: str | None  # The path of the extracted text; None when the original holds none.
    warnings: tuple[str, ...] = ()
    summary: Later[str] = ""  # What was read, such as "12 slides, 3 pictures".
    pictures: Later[tuple[str, ...]] = ()  # Their paths.
    machine_read: Later[bool] = False
    encoding: Later[str] = ""  # The one that was named for it.


class Revised(BaseFact):
    """A new version of a file. `replaces` holds the operations whose versions the writer built on."""

    kind: Literal["revised"] = "revised"
    path: str
    blob: Blob | None  # None deletes the file.
    replaces: tuple[str, ...] = ()
    origin: Origin = "author"
    conflict: bool = False
    later_fields: Later[bool] = False  # The document uses fields that format 1 reads as prose.

    @property
    def requires(self) -> tuple[str, ...]:
        return ("later-fields",) if self.later_fields else ()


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


class Decided(BaseFact):
    kind: Literal["decided"] = "decided"
    text: str


class Approved(BaseFact):
    kind: Literal["approved"] = "approved"
    gate: Gate
    by: str
    how: How
    covers: dict[str, str]
    note: str = ""
    link: Later[str] = ""  # The id of the link that it came through.

    @property
    def requires(self) -> tuple[str, ...]:
        return ("link-rulings",) if self.how == "link" else ()


class Rejected(BaseFact):
    kind: Literal["rejected"] = "rejected"
    gate: Gate
    by: str
    reason: str
    covers: dict[str, str]
    link: Later[str] = ""  # The id of the link that it came through.


class PhaseEntered(BaseFact):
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
    waived: dict[str, str] = {}  # Blocker key to message.
    failures: tuple[str, ...] = ()
    verified: dict[str, str] = {}  # What the verification's approval had to cover.
    tree: str = ""
    commit: Later[Commit | None] = None  # On entering the prototype or a round, the code from before its work.
    round: Later[int] = 0  # Set on the move that begins a round, to the number of its request.
    left_out: Later[dict[str, str]] = {}  # On that move, the hash of each item that earlier rounds ended without.

    @property
    def is_back(self) -> bool:
        """A new round returns to the plan too, but undoes nothing."""
        return before(self.phase, self.source) and not self.round

    @property
    def furthest(self) -> Phase:
        """How far the work had got. A stop enters the retro without reaching the phases between."""
        return self.source if self.stopped else self.phase

    @property
    def requires(self) -> tuple[str, ...]:
        if self.round:
            return ("rounds",)
        return ("waiver-keys",) if self.waived else ()


class Requested(BaseFact):
    """A change that was asked for, or a bug that was reported. Each is given a round of its own, in turn."""

    kind: Literal["requested"] = "requested"
    number: int  # Of two that took the same number, the fold moves the later one on.
    text: str
    by: str = ""
    sources: tuple[str, ...] = ()  # The originals that came with it.
    accept: str = ""  # The command that shows it to be done, if the one who asked gave one.
    upkeep: bool = False
    link: Later[str] = ""  # The id of the link that it came through. Its round then waits for the engineer's word.

    @property
    def id(self) -> str:
        return f"R{self.number}"

    @property
    def title(self) -> str:
        """Its first line, short enough for a heading."""
        line = one_line(self.text.strip().partition("\n")[0])
        return line if len(line) <= 80 else f"{line[:80].rsplit(' ', 1)[0]}…"

    @property
    def requires(self) -> tuple[str, ...]:
        return ("rounds",)


class RequestWithdrawn(BaseFact):
    kind: Literal["request-withdrawn"] = "request-withdrawn"
    request: str
    reason: str = ""

    @property
    def requires(self) -> tuple[str, ...]:
        return ("rounds",)


class DataType(Value):
    id: str
    name: str
    records: int = 0  # How many arrived in the days that were looked at.


class Discovered(BaseFact):
    kind: Literal["discovered"] = "discovered"
    days: int
    types: tuple[DataType, ...]


class Provisioned(BaseFact):
    """A custom type or a tag that exists in the account. The latest for a key holds."""

    kind: Literal["provisioned"] = "provisioned"
    key: str
    name: str
    id: str
    fields: dict[str, str] = {}


class Lesson(Value):
    title: str
    text: str = ""
    tags: tuple[str, ...] = ()
    seen_in: tuple[str, ...] = ()  # Slugs. There are none if it was written into the playbook by hand.

    @property
    def origin(self) -> str:
        count = f"{len(self.seen_in)} engagements: " if len(self.seen_in) > 1 else ""
        return f"Seen in {count}{', '.join(self.seen_in) or 'the playbook'}"


class LessonsRecalled(BaseFact):
    kind: Literal["lessons-recalled"] = "lessons-recalled"
    lessons: tuple[Lesson, ...]


class Observation(Value):
    """What Fulcra told the engine about one type that a check reads or writes."""

    need: str
    access: Literal["read", "write"]
    data_type: str = ""
    records: int = 0  # For a read, those held in the last `days`. For a write, the new ones.
    days: int = 0
    backdated: int = 0  # Appeared during the run, but dated before it.
    waited: float = 0
    trouble: str = ""  # Why nothing could be counted.


class TestsRun(Value):
    """What the test runners reported during one command."""

    runners: tuple[str, ...]
    passed: int
    failed: int
    skipped: int
    known_failures: int = 0  # How many of the failed tests failed before the work began, and so do not count.
    cut_short: bool = False  # A runner began, and never reported its end.
    names: Blob | None = None  # Each test's name, outcome and file.


class Artifact(Value):
    """A file that is kept as evidence, such as a screenshot."""

    name: str
    blob: Blob
    size: int


class ResultRecorded(BaseFact):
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
    before_work: bool = False  # It passes on the code from before its work too, so it proves nothing.
    rerun: bool = False  # It passed before, and was run again only because other code changed.
    observed: tuple[Observation, ...] = ()
    attested_by: str = ""
    how: How | None = None
    link: Later[str] = ""  # The id of the link that it came through.
    by_exit_code: Later[bool] = False  # No test runner ran, so its exit code was all that there was to judge.
    tests: Later[TestsRun | None] = None
    artifacts: Later[tuple[Artifact, ...]] = ()
    workdir: Later[str] = ""  # The folder of the repo in which the command started.
    reused_set_up: Later[bool] = False
    by_suite: Later[str] = ""  # Its command was not run, because this suite showed that its tests passed.
    in_prototype: Later[bool] = False  # It passed on the prototype already, and fails on the code from before that.

    @property
    def format(self) -> int:
        is_later = self.tests or self.artifacts or self.reused_set_up or self.by_suite or self.how == "link"
        return 2 if is_later else 1


class BaselineRecorded(BaseFact):
    """The tests of a suite that failed before the work began."""

    kind: Literal["baseline-recorded"] = "baseline-recorded"
    item: str
    command: str
    commit: Commit
    failed: tuple[str, ...]

    @property
    def format(self) -> int:
        return 2


class TestsWeakened(BaseFact):
    """Code that a person committed passes only because earlier tests were changed."""

    kind: Literal["tests-weakened"] = "tests-weakened"
    commit: Commit
    files: tuple[str, ...]
    reasons: tuple[str, ...]
    diff: Blob | None = None

    @property
    def format(self) -> int:
        return 2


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


class DirectiveSent(BaseFact):
    kind: Literal["directive-sent"] = "directive-sent"
    ticket: str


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
        return ("questions",) if self.outcome == "asked" else ()


class RetriesGranted(BaseFact):
    kind: Literal["retries-granted"] = "retries-granted"
    task: str


class CodeSaved(BaseFact):
    """A new integration head. `replaces` holds the operations whose heads it built on."""

    kind: Literal["code-saved"] = "code-saved"
    commit: Commit
    tree: str
    root: Commit  # Its first ancestor, by which a repo is known to be this engagement's.
    replaces: tuple[str, ...] = ()
    bundle: Blob | None = None  # The commits that no earlier head or named remote holds, if there are any.
    origin: Later[str] = ""  # The address of the repo's remote, without credentials, if that is new.


class RemoteNamed(BaseFact):
    """A git remote that holds these commits, so that bundles need not."""

    kind: Literal["remote-named"] = "remote-named"
    url: str
    commits: tuple[Commit, ...]


class BranchChosen(BaseFact):
    """The work branch, on which accepted work lands whatever the user has checked out."""

    kind: Literal["branch-chosen"] = "branch-chosen"
    branch: str
    base: str = ""  # The branch that it starts from. Empty if the work branch was there already.

    @property
    def requires(self) -> tuple[str, ...]:
        return ("work-branch",)


class WorkdirChosen(BaseFact):
    """The folder of the repo in which commands and workers start."""

    kind: Literal["workdir-chosen"] = "workdir-chosen"
    workdir: Folder

    @property
    def requires(self) -> tuple[str, ...]:
        return ("workdir",)


class DeliveryFact(BaseFact):
    """Format 1 has no deliveries. No gate rests on one, so a reader that does not know them may pass over them."""

    @property
    def format(self) -> int:
        return 2


class Delivered(DeliveryFact):
    """A pack was written. Its .zip can be made again from the saved code and `bundle`."""

    kind: Literal["delivered"] = "delivered"
    commit: Commit
    tree: str
    head: Commit  # The integration head that it was made from. The two differ if files were left out.
    round: int = 1  # The round whose work it is, which may be over.
    bundle: Blob | None = None  # What `commit` adds to the saved code.
    runbook: Blob | None = None
    left_out: tuple[str, ...] = ()  # Throw-away files.
    kept: tuple[str, ...] = ()  # Throw-away files that stayed in, because a command fails without them.
    unfinished: tuple[str, ...] = ()  # The ids of the milestones that had not passed on that code.


class Rechecked(DeliveryFact):
    """A result on the code less its throw-away files. It speaks for a delivery, and changes no item's standing."""

    kind: Literal["rechecked"] = "rechecked"
    item: str
    item_hash: str
    tree: str
    passed: bool
    summary: str
    output: Blob | None = None


class StepFollowed(Value):
    """What came of one step of a runbook."""

    section: str
    line: int
    command: str
    outcome: StepOutcome
    note: str = ""


class RunbookFollowed(DeliveryFact):
    """The engine followed one version of the runbook, from the .zip of one commit."""

    kind: Literal["runbook-followed"] = "runbook-followed"
    blob: Blob
    commit: Commit
    steps: tuple[StepFollowed, ...]
    output: Blob | None = None


class DeliveryPushed(DeliveryFact):
    kind: Literal["delivery-pushed"] = "delivery-pushed"
    commit: Commit
    remote: str
    branch: str
    request: str = ""  # The address of the pull request.


class DeliveryRuled(DeliveryFact):
    """The client accepted or rejected the delivery of this very commit."""

    kind: Literal["delivery-ruled"] = "delivery-ruled"
    commit: Commit
    accepted: bool
    by: str
    how: How
    note: str = ""  # For a rejection, the reason.
    link: Later[str] = ""  # The id of the link that it came through.


Purpose = Literal["test", "lint", "build"]


class WrittenCommand(Value):
    """A command as a CI file or a script of the repo has it. It may need things that only CI has."""

    purpose: Purpose
    command: str
    source: str  # The file that has it.
    runs: str = ""  # What the script or target that it names does.


class ProposedStep(Value):
    title: str
    command: str
    inputs: tuple[str, ...] = ()  # From the repo's top.


class ProposedSuite(Value):
    """A command that runs in a fresh checkout, after the proposed set-up."""

    purpose: Purpose
    title: str
    command: str
    signs: tuple[str, ...] = ()  # A command that holds one of these is taken to run the same suite.
    folder: str = ""  # That of the project inside the workdir which it belongs to, if it is not the workdir's own.


class CommitStyle(Value):
    form: str = ""  # In words. Empty if the subjects have none in common.
    is_conventional: bool = False  # The form is that of Conventional Commits.
    subjects: tuple[str, ...] = ()  # A few real ones that have the form.
    lint_file: str = ""
    lint_settings: str = ""


class Surveyed(BaseFact):
    """What was read from a commit of the repo, within the workdir. One of no files withdraws an earlier survey."""

    kind: Literal["surveyed"] = "surveyed"
    commit: Commit | None = None
    workdir: Folder = ""
    files: int = 0
    folders: tuple[str, ...] = ()  # These two are the largest, each with its number of files.
    languages: tuple[str, ...] = ()
    manifests: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # The files for contributors and agents, from the repo's top.
    written: tuple[WrittenCommand, ...] = ()
    set_up: tuple[ProposedStep, ...] = ()
    suites: tuple[ProposedSuite, ...] = ()
    commit_style: CommitStyle = Field(default_factory=CommitStyle)
    unreadable: tuple[str, ...] = ()  # The manifests and CI files that could not be parsed.

    @property
    def format(self) -> int:
        return 2

    @property
    def test_suites(self) -> list[ProposedSuite]:
        return [suite for suite in self.suites if suite.purpose == "test"]


class Invited(BaseFact):
    """A link for one person. Only the hash of its token is kept, so nobody can make the link from this."""

    kind: Literal["invited"] = "invited"
    name: str
    token_hash: str
    expires: str  # In UTC, written as an event's time is.
    host: str  # The name under which the link reaches a server.

    @property
    def format(self) -> int:
        return 2

    @property
    def id(self) -> str:
        return self.token_hash[:12]


class LinksRevoked(BaseFact):
    kind: Literal["links-revoked"] = "links-revoked"
    name: str
    links: tuple[str, ...]  # Their ids.

    @property
    def format(self) -> int:
        return 2


class Parked(BaseFact):
    kind: Literal["parked"] = "parked"
    next_actions: tuple[str, ...] = ()
    open_questions: tuple[str, ...] = ()
    uncommitted: tuple[str, ...] = ()


class LossAccepted(BaseFact):
    """A person chose to go on without events, files or bundles that are missing or corrupt."""

    kind: Literal["loss-accepted"] = "loss-accepted"
    events: tuple[str, ...]


class UnknownFact(BaseFact):
    """A fact from a later release, which this one carries without reading it."""

    model_config = ConfigDict(extra="allow")

    kind: str


KnownFact = (
    Started
    | Retitled
    | PlatformChosen
    | SourceAdded
    | Revised
    | Answered
    | VerdictGiven
    | Proposed
    | ProposalsRuled
    | GuessRuled
    | Decided
    | Approved
    | Rejected
    | PhaseEntered
    | Requested
    | RequestWithdrawn
    | ResultRecorded
    | BaselineRecorded
    | TestsWeakened
    | AttemptStarted
    | AttemptSubmitted
    | AttemptEnded
    | RetriesGranted
    | CodeSaved
    | RemoteNamed
    | BranchChosen
    | WorkdirChosen
    | Delivered
    | Rechecked
    | RunbookFollowed
    | DeliveryPushed
    | DeliveryRuled
    | Surveyed
    | Invited
    | LinksRevoked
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
Fact = KnownFact | UnknownFact
