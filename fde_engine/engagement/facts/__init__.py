"""The facts that a journal stores. Their names, fields and values are a stored format: see docs/data-model.md."""
# ruff: noqa: F403, F405

from fde_engine.engagement.facts.attempts import *
from fde_engine.engagement.facts.base import *
from fde_engine.engagement.facts.code import *
from fde_engine.engagement.facts.delivery import *
from fde_engine.engagement.facts.evidence import *
from fde_engine.engagement.facts.gates import *
from fde_engine.engagement.facts.general import *
from fde_engine.engagement.facts.interview import *
from fde_engine.engagement.facts.links import *
from fde_engine.engagement.facts.platform import *
from fde_engine.engagement.facts.removal import *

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
    | TaskSteered
    | WorkKept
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
    | AttemptTaken
    | QuestionAsked
    | QuestionAnswered
    | ReviewPolicySet
    | ReviewRequested
    | Reviewed
    | Discovered
    | Provisioned
    | LessonsRecalled
    | Archived
    | Redacted
)
Fact = KnownFact | UnknownFact
