"""The contract between the engine and whoever does a task."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from fde_engine.engagement.facts import Usage
from fde_engine.machine.confinement import Confinement

CANNOT_START = (126, 127)  # The shell's exit codes for a program that it cannot run, or cannot find.


class Assignment(NamedTuple):
    """All that a worker is given for one attempt at a task."""

    prompt: str
    root: Path  # The task's folder, which holds the four paths below.
    folder: Path  # Where the worker starts: a git worktree if there is code, else `root`.
    documents: Path  # A copy of the engagement's documents, to read.
    output: Path | None  # The one file to write. With none, the work is the code in `folder`.
    question: Path  # A file that it may write in place of the work. Its folder holds nothing to keep.
    commands: tuple[str, ...]  # The plan's commands, which this machine trusts. A document task gets none.
    environment: Mapping[str, str]  # Holds FDE_TASK.
    timeout: float
    budget: float | None  # US dollars that are left.
    tick: Callable[[bytes], None]  # Takes the newest output, or nothing. Call it often: it raises to stop the work.
    say: Callable[[str], None]  # Shows a line that stays, such as a tool call.
    confirm: Callable[[str], bool] | None  # Asks the person, if one is there.
    confinement: Confinement | None = None  # With one, the worker runs nothing outside a sandbox.
    commit_message: Path | None = None  # A file beside `question`, for the message of the commit of its code.
    top: Path | None = None  # The top of the worktree, when `folder` is a workdir below it.
    transcribe: Callable[[bytes], None] = lambda text: None  # Takes the next piece of the transcript.
    report_usage: Callable[[Usage], None] = lambda usage: None  # Takes all that has been used so far.


class Report(NamedTuple):
    """How a worker says that it ended. "Submitted" is not "accepted": the engine judges the work itself."""

    status: Literal["submitted", "failed", "quota", "outage", "asked", "stopped"]
    output: str  # The transcript, which the engine redacts and stores.
    cause: str = ""  # What went wrong, or the question. On a submission, it is told only if the work is refused.
    usage: Usage = Usage()
    timed_out: bool = False  # The engine sets this, as it does the status "stopped".

    @property
    def is_cut_short(self) -> bool:
        """Whether the worker could not go on, so that what it has done is worth keeping."""
        return self.timed_out or self.status not in ("submitted", "failed")

    @property
    def is_vendor_trouble(self) -> bool:
        """Whether it ended for a cause that says nothing against the task, so that another worker may try."""
        return self.status in ("quota", "outage")


class Delegate(NamedTuple):
    """`bus:AGENT`: work goes to it over the bus, and no process is started."""

    agent: str

    @property
    def name(self) -> str:
        return f"bus:{self.agent}"


class Worker(Protocol):
    """Both methods raise FdeError with the code `worker-missing` when it cannot start, which spends no attempt."""

    name: str

    def check(self) -> str:
        """A line for `doctor`. It spends nothing."""

    def work(self, assignment: Assignment) -> Report: ...
