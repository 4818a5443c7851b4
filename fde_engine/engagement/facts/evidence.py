"""The facts of what came of checks and milestones."""

from typing import Literal

from fde_engine.engagement.facts.base import (
    BaseFact,
    Blob,
    Commit,
    How,
    Later,
    Value,
)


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
