"""What the test runners reported during one command."""

from typing import Literal, NamedTuple

Outcome = Literal["passed", "failed", "skipped"]
OUTCOMES: tuple[Outcome, ...] = ("passed", "failed", "skipped")


class Test(NamedTuple):
    """The name reads `place::group::test`, where the place is a file, a module or a package."""

    name: str
    outcome: Outcome
    file: str = ""  # Relative to the checkout, where it is known.

    @property
    def short_name(self) -> str:
        """The name less its file or module, which stays the same when the test is moved."""
        place, _, rest = self.name.partition("::")
        if place.endswith(".rs"):
            return rest.rpartition("::")[2]  # What lies between is the path of Rust modules.
        return rest or place


class TestReport(NamedTuple):
    runners: tuple[str, ...]
    tests: tuple[Test, ...]  # Fewer than are counted, where a runner gave no names.
    passed: int
    failed: int
    skipped: int
    cut_short: bool  # A runner began and never reported its end.

    @property
    def is_named(self) -> bool:
        return len(self.tests) == self.passed + self.failed + self.skipped
