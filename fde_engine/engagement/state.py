"""What the events add up to."""

from collections import defaultdict
from typing import Generic, NamedTuple, TypeVar

from fde_engine.engagement import events as ev
from fde_engine.engagement.lifecycle import Phase, before
from fde_engine.engagement.lineage import Lineage

F = TypeVar("F", covariant=True)

FIRST_VISIT = "start"


class Entry(NamedTuple, Generic[F]):
    """A fact, with when and by whom it was recorded."""

    fact: F
    at: str
    actor: str


class Attempt:
    def __init__(self, started: Entry[ev.AttemptStarted]) -> None:
        self.started = started.fact
        self.at = started.at
        self.actor = started.actor
        self.submitted: ev.AttemptSubmitted | None = None
        self.ended: ev.AttemptEnded | None = None
        self.forgiven = False


class State:
    def __init__(self) -> None:
        self.title = ""
        self.updated_at = ""
        self.entries: list[Entry[ev.Fact]] = []
        self.sources: dict[str, ev.SourceAdded] = {}
        self.files: defaultdict[str, Lineage[ev.Revised]] = defaultdict(Lineage)
        self.answers: list[Entry[ev.Answered]] = []
        self.verdicts: dict[str, Entry[ev.VerdictGiven]] = {}
        self.decisions: list[Entry[ev.Decided]] = []
        self.rulings: dict[ev.Gate, Entry[ev.Approved | ev.Rejected]] = {}
        self.visits: Lineage[Entry[ev.PhaseEntered]] = Lineage()
        self.waivers: list[Entry[ev.PhaseEntered]] = []
        self.results: defaultdict[str, list[Entry[ev.ResultRecorded]]] = defaultdict(list)
        self.attempts: dict[str, Attempt] = {}
        self.code: Lineage[ev.CodeSaved] = Lineage()
        self.remotes: list[ev.RemoteNamed] = []
        self.parked: Entry[ev.Parked] | None = None
        self.lost: set[str] = set()
        self.worked_since_move = False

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
    def last_move_back(self) -> Entry[ev.PhaseEntered] | None:
        return next((v for v in reversed(self.history) if before(v.fact.phase, v.fact.source)), None)

    @property
    def prototype_exit(self) -> ev.PhaseEntered | None:
        """The move that left prototype, while the engagement is beyond it."""
        if not before("prototype", self.phase):
            return None
        return next((v.fact for v in reversed(self.history) if v.fact.source == "prototype"), None)

    @property
    def heads(self) -> list[ev.CodeSaved]:
        """The integration head, or several when machines that had not seen each other diverged."""
        return list({head.commit: head for head in self.code.tips.values()}.values())

    def revision(self, path: str) -> ev.Revised | None:
        """The file's current version. The operations merge sibling versions before they ask."""
        lineage = self.files.get(path)
        return next(iter(lineage.tips.values())) if lineage else None

    def blob(self, path: str) -> str | None:
        revision = self.revision(path)
        return revision.blob if revision else None

    def blobs(self) -> dict[str, str]:
        """Every file that exists now, by path."""
        return {path: blob for path in sorted(self.files) if (blob := self.blob(path))}

    def has_held(self, path: str, blob: str) -> bool:
        lineage = self.files.get(path)
        return lineage is not None and any(revision.blob == blob for revision in lineage.versions.values())

    def conflicts(self) -> list[str]:
        return [path for path in sorted(self.files) if (r := self.revision(path)) and r.conflict]
