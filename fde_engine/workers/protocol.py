"""The contract between the engine and whoever does a task."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple, Protocol


class Assignment(NamedTuple):
    prompt: str
    folder: Path
    environment: Mapping[str, str]  # Holds FDE_TASK.
    timeout: float
    tick: Callable[[bytes], None]


class Report(NamedTuple):
    """Submitted is never done: the engine judges the work itself."""

    status: Literal["submitted", "failed", "quota"]
    output: str
    cause: str = ""
    model: str = ""


class Delegate(NamedTuple):
    """`bus:AGENT`: work goes to it over the bus, and no process is started."""

    agent: str

    @property
    def name(self) -> str:
        return f"bus:{self.agent}"


class Worker(Protocol):
    name: str

    def work(self, assignment: Assignment) -> Report:
        """Raises FdeError when it cannot start at all, which is no attempt at the task."""
