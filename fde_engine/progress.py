"""What an action tells its front end while it runs. These events are shown as they happen, and never stored."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple, Protocol

from fde_engine.remedies import Notice

HaltReason = Literal["budget", "quota", "outage"]


class EngagementStarted(NamedTuple):
    slug: str
    store: str


class PhaseChanged(NamedTuple):
    phase: str


class RoundBegun(NamedTuple):
    request: str
    title: str


class StillReading(NamedTuple):
    """A source is slow to read."""

    name: str
    unit: str  # A page, a row or a picture.
    number: int
    total: int  # Zero when it is not known.


class WorkerSaid(NamedTuple):
    """A line from a running worker that is worth keeping on the screen, such as a tool call."""

    task: str
    line: str


class AttemptOver(NamedTuple):
    task: str
    worker: str
    outcome: str
    detail: str


class CommandOver(NamedTuple):
    """One of the plan's commands has ended."""

    item: str
    passed: bool
    account: str  # The outcome, the command and the end of its output.


class TaskDelegated(NamedTuple):
    task: str
    agent: str
    ticket: str


class ReviewAsked(NamedTuple):
    task: str
    reviewer: str
    version: str


class DirectiveHandled(NamedTuple):
    ticket: str
    outcome: str
    detail: str


class RunHalted(NamedTuple):
    """Work is ready, but none can be handed out."""

    reason: HaltReason


ProgressEvent = (
    Notice
    | EngagementStarted
    | PhaseChanged
    | RoundBegun
    | StillReading
    | WorkerSaid
    | AttemptOver
    | CommandOver
    | TaskDelegated
    | ReviewAsked
    | DirectiveHandled
    | RunHalted
)


class WorkerRunning(NamedTuple):
    task: str
    worker: str
    number: int  # Which attempt at the task this is.


class CommandRunning(NamedTuple):
    item: str
    command: str


class Awaiting(NamedTuple):
    """The engine waits for something outside it."""

    what: str
    seconds: float


class Transcribing(NamedTuple):
    recording: str
    by: str  # The endpoint or the local model.


Activity = WorkerRunning | CommandRunning | Transcribing | Awaiting


class Progress(Protocol):
    def tell(self, event: ProgressEvent) -> None: ...

    def confirm(self, question: str) -> bool:
        """Ask the person, if one is there."""

    def working(self, activity: Activity) -> AbstractContextManager[Callable[[bytes], None]]:
        """Show that long work goes on. The function that it yields takes the work's newest output."""
