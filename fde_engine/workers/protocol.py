"""The contract between the engine and whoever does a task."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from fde_engine.engagement.facts import Usage


class Assignment(NamedTuple):
    prompt: str
    root: Path  # The task's folder. It holds everything below.
    folder: Path  # Where the worker starts: a git worktree if there is code, else `root`.
    documents: Path  # A copy, to read.
    output: Path | None  # The one file to write. With none, the work is the code in `folder`.
    commands: tuple[str, ...]  # The plan's, which are trusted here. None are given for a document.
    environment: Mapping[str, str]  # Holds FDE_TASK.
    timeout: float
    budget: float | None  # US dollars that are left.
    tick: Callable[[bytes], None]  # Takes the newest output, or nothing, to show that work goes on.
    say: Callable[[str], None]  # Shows a line that stays, such as a tool call.
    confirm: Callable[[str], bool] | None  # Asks the person, if one is there.


class Report(NamedTuple):
    """Submitted is never done: the engine judges the work itself."""

    status: Literal["submitted", "failed", "quota"]
    output: str  # The transcript, which the engine redacts and stores.
    cause: str = ""  # What went wrong. On a submission, it is told only if the work is refused.
    usage: Usage = Usage()


class Delegate(NamedTuple):
    """`bus:AGENT`: work goes to it over the bus, and no process is started."""

    agent: str

    @property
    def name(self) -> str:
        return f"bus:{self.agent}"


class Worker(Protocol):
    """Both methods raise FdeError with the code `worker-missing` when it cannot start, which is no attempt."""

    name: str

    def check(self) -> str:
        """A line for `doctor`. It spends nothing."""

    def work(self, assignment: Assignment) -> Report: ...
