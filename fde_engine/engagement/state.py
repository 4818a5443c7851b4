"""What the events add up to."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

from fde_engine.engagement import facts as ev
from fde_engine.engagement.lineage import Lineage
from fde_engine.engagement.opinions import Opinions
from fde_engine.engagement.tasks import Task
from fde_engine.phases import Phase, before

F = TypeVar("F", covariant=True)

FIRST_VISIT = "start"
FIRST_PLATFORM = "fulcra"  # The platform of an engagement that records none, as those of format 1 do.


class Entry(NamedTuple, Generic[F]):
    """A fact, with when and by whom it was recorded."""

    fact: F
    at: str
    actor: str
    documents: Mapping[str, str | None] = {}  # The blob of each authored document at that moment, by name.
    round: int = 1


class Attempt:
    def __init__(self, started: Entry[ev.AttemptStarted], phase: Phase, answers: int, sources: tuple[str, ...]) -> None:
        self.started = started.fact
        self.id = started.fact.attempt
        self.task = Task.from_id(started.fact.task)
        self.at = started.at
        self.round = started.round
        self.actor = started.actor
        self.taken_by = ""
        self.submitted: ev.AttemptSubmitted | None = None
        self.ended: ev.AttemptEnded | None = None
        self.forgiven = False  # More attempts were granted after it, so it no longer counts against the cap.
        self.was_overtaken = False  # It ended with a question, and its task has since been done some other way.
        self.phase = phase
        self.answers = answers  # How many the client had given when it started.
        self.sources = sources  # The paths of the sources' texts then.

    @property
    def is_delegated(self) -> bool:
        """Whether it went to another agent over the bus, rather than to a worker on the lead's machine."""
        return bool(self.started.ticket)

    @property
    def base(self) -> str:
        """The commit that an attempt at code starts from."""
        assert self.started.base
        return self.started.base

    @property
    def outcome(self) -> ev.Outcome | None:
        return self.ended.outcome if self.ended else None

    @property
    def usage(self) -> ev.Usage:
        record = self.submitted or self.ended
        return record.usage if record else ev.Usage()

    @property
    def transcript(self) -> str | None:
        record = self.submitted or self.ended
        return record.output if record else None

    @property
    def addressee(self) -> str:
        """The agent or the role that a delegated attempt was sent to."""
        return self.started.worker.removeprefix("bus:")

    @property
    def agent(self) -> str:
        """Who does the work: the agent that has its ticket, or else the one who started the worker."""
        return (self.taken_by or self.addressee) if self.is_delegated else self.actor


class Author(NamedTuple):
    agent: str
    model: str


class State:
    def __init__(self) -> None:
        self.title = ""
        self.platform = FIRST_PLATFORM
        self.documents: Mapping[str, str | None] = {}  # What the next entry gets as its `documents`.
        self.updated_at = ""
        self.entries: list[Entry[ev.Fact]] = []
        self.sources: dict[str, ev.SourceAdded] = {}
        self.files: defaultdict[str, Lineage[ev.Revised]] = defaultdict(Lineage)
        self.answers: list[Entry[ev.Answered]] = []  # Less those that were corrected. See `Engagement.answers`.
        self.answers_given = 0
        self.verdicts: dict[str, Entry[ev.VerdictGiven]] = {}  # During a dispute, the one from before it.
        self.opinions: defaultdict[str, Opinions] = defaultdict(Opinions)  # By assumption.
        self.proposals: dict[str, Entry[ev.Proposed]] = {}  # By key. Each one's number is its place here.
        self.proposal_rulings: dict[str, ev.ProposalsRuled] = {}  # By the key of a proposal.
        self.guess_rulings: list[ev.GuessRuled] = []
        self.decisions: list[Entry[ev.Decided]] = []
        self.rulings: dict[ev.Gate, Entry[ev.Approved | ev.Rejected]] = {}
        self.verdicts_at_ruling: dict[str, ev.Verdict] = {}  # When the architecture was last approved or rejected.
        self.visits: Lineage[Entry[ev.PhaseEntered]] = Lineage()
        self.requests: dict[str, Entry[ev.Requested]] = {}  # By an id such as R2.
        self.withdrawn: dict[str, Entry[ev.RequestWithdrawn]] = {}
        self.round_starts: dict[int, Entry[ev.PhaseEntered]] = {}  # The move that began each request's round.
        self.waivers: list[Entry[ev.PhaseEntered]] = []
        self.results: defaultdict[str, list[Entry[ev.ResultRecorded]]] = defaultdict(list)
        self.baselines: dict[str, ev.BaselineRecorded] = {}  # By the suite's command.
        self.weakenings: list[Entry[ev.TestsWeakened]] = []
        self.later_fields: set[str] = set()  # The versions of documents in which the fields of format 2 are fields.
        self.attempts: dict[str, Attempt] = {}
        self.steerings: dict[Task, list[Entry[ev.TaskSteered]]] = {}
        self.cancelled: dict[Task, Entry[ev.TaskSteered]] = {}  # Until it is steered, retried or done.
        self.kept: dict[Task, ev.WorkKept] = {}  # Until work that began from it is accepted or refused.
        self.code: Lineage[ev.CodeSaved] = Lineage()
        self.saved: list[ev.CodeSaved] = []  # The heads whose bundles, in order, restore the code.
        self.remotes: list[ev.RemoteNamed] = []
        self.origin = ""  # The address of the remote that the code came from.
        self.branch = ""  # The work branch. With none, work lands on the branch that is checked out.
        self.base_branch = ""  # The branch that the work branch starts from, if that is known.
        self.workdir = ""  # Where commands and workers start, from the repo's top.
        self.deliveries: list[Entry[ev.Delivered]] = []
        self.rechecks: dict[tuple[str, str], Entry[ev.Rechecked]] = {}  # By tree and the item's hash.
        self.runbook_tests: list[Entry[ev.RunbookFollowed]] = []
        self.pushes: dict[str, Entry[ev.DeliveryPushed]] = {}  # By commit, as the next is.
        self.delivery_rulings: dict[str, Entry[ev.DeliveryRuled]] = {}
        self.survey: ev.Surveyed | None = None
        self.links: dict[str, ev.Invited] = {}  # By id.
        self.revoked_links: set[str] = set()
        self.parked: Entry[ev.Parked] | None = None
        self.sent: set[str] = set()  # The tickets whose directives have gone out.
        self.questions: dict[tuple[str, str], str | None] = {}  # Each answer, by attempt and question.
        self.authors: dict[Task, Author] = {}
        self.review_policy = ev.ReviewPolicySet()
        self.review_requests: list[Entry[ev.ReviewRequested]] = []
        self.reviews: dict[tuple[str, str, str], ev.Reviewed] = {}  # By subject, head and who was asked.
        self.discovery: Entry[ev.Discovered] | None = None
        self.provisioned: dict[str, ev.Provisioned] = {}
        self.lessons: tuple[ev.Lesson, ...] = ()  # From earlier engagements.
        self.lost: set[str] = set()  # The events, files and bundles whose loss was accepted.
        self.worked_since_move = False
        self.is_archived = False

    @property
    def visit_id(self) -> str:
        """The current visit. While the engagement is contested, the first of those in dispute."""
        return next(iter(self.visits.tips), FIRST_VISIT)

    @property
    def visit(self) -> ev.PhaseEntered:
        entry = self.visits.versions.get(self.visit_id)
        return entry.fact if entry else ev.PhaseEntered(leaves=(), source="intake", phase="intake")

    @property
    def phase(self) -> Phase:
        return self.visit.phase

    @property
    def contested(self) -> bool:
        return len(self.visits.tips) > 1

    @property
    def history(self) -> list[Entry[ev.PhaseEntered]]:
        """The visits that led to the current one, oldest first."""
        visits = []
        key: str | None = self.visit_id
        while key in self.visits.versions:
            visits.append(self.visits.versions[key])
            key = next(iter(self.visits.replaces[key]), None)
        return visits[::-1]

    @property
    def round_start(self) -> Entry[ev.PhaseEntered] | None:
        """The move that began the present round. The first round of a full engagement has none."""
        return next(reversed(self.round_starts.values()), None)

    @property
    def round(self) -> int:
        return next(reversed(self.round_starts), 1)

    @property
    def is_small_job(self) -> bool:
        """Whether it began with a request, and so has only a plan."""
        return 1 in self.round_starts

    @property
    def queue(self) -> list[ev.Requested]:
        """The requests whose rounds have not begun, oldest first."""
        waiting = [entry.fact for id, entry in self.requests.items() if id not in self.withdrawn]
        return [request for request in waiting if request.number not in self.round_starts]

    @property
    def next_request_number(self) -> int:
        return 1 + max((entry.fact.number for entry in self.requests.values()), default=1)

    @property
    def last_move_back(self) -> Entry[ev.PhaseEntered] | None:
        return next((v for v in reversed(self.history) if v.fact.is_back and v.round == self.round), None)

    @property
    def unanswered_reason(self) -> str:
        """Why the engagement came back, while nothing has been done about it."""
        came_back = self.visit.is_back and not self.worked_since_move
        return self.visit.reason if came_back else ""

    @property
    def prototype_exit(self) -> ev.PhaseEntered | None:
        """The move that left prototype, while the engagement is beyond it."""
        if not (self.round_start or before("prototype", self.phase)):
            return None
        return next((v.fact for v in reversed(self.history) if v.fact.source == "prototype"), None)

    @property
    def heads(self) -> list[ev.CodeSaved]:
        """The integration head, or several when machines that had not seen each other diverged."""
        return list({head.commit: head for head in self.code.tips.values()}.values())

    @property
    def open_attempts(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts.values() if not attempt.ended]

    @property
    def delegated_attempts(self) -> list[Attempt]:
        """The open attempts that other agents hold."""
        return [attempt for attempt in self.open_attempts if attempt.is_delegated]

    @property
    def open_questions(self) -> dict[str, tuple[Attempt, str]]:
        """What workers are waiting to be told, by an id such as Q1."""
        return {
            f"Q{number}": (self.attempts[attempt], text)
            for number, ((attempt, text), answer) in enumerate(self.questions.items(), 1)
            if answer is None and attempt in self.attempts and self._is_waiting(self.attempts[attempt])
        }

    @property
    def source_texts(self) -> tuple[str, ...]:
        return tuple(source.text for source in self.sources.values() if source.text)

    @property
    def plan_has_later_fields(self) -> bool:
        return self.documents.get("plan") in self.later_fields

    def _is_waiting(self, attempt: Attempt) -> bool:
        """An agent on the bus keeps its attempt open while it waits. A local worker's ends with its question."""
        if attempt.outcome == "asked":
            return attempt.started.visit == self.visit_id and not attempt.was_overtaken
        return not attempt.ended

    def revision(self, path: str) -> ev.Revised | None:
        """The file's current version. A session merges sibling versions before it asks."""
        lineage = self.files.get(path)
        return next(iter(lineage.tips.values())) if lineage else None

    def blob(self, path: str) -> str | None:
        revision = self.revision(path)
        return revision.blob if revision else None

    def pictures(self) -> list[str]:
        """The paths of the sources' pictures, but for any that have been deleted."""
        return [path for source in self.sources.values() for path in source.pictures if self.blob(path)]

    def blobs(self) -> dict[str, str]:
        """Every file that exists now, by path."""
        return {path: blob for path in sorted(self.files) if (blob := self.blob(path))}

    def has_held(self, path: str, blob: str) -> bool:
        """Whether any version of the file, present or past, had this content."""
        lineage = self.files.get(path)
        return lineage is not None and any(revision.blob == blob for revision in lineage.versions.values())

    def conflicts(self) -> list[str]:
        current = (self.revision(path) for path in sorted(self.files))
        return [revision.path for revision in current if revision and revision.conflict]
