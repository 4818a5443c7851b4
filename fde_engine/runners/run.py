"""One run of one test runner, and how several add up to a report."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from fde_engine.runners.report import Outcome, Test, TestReport

_WEIGHT: dict[Outcome, int] = {"skipped": 0, "passed": 1, "failed": 2}


@dataclass(eq=False)
class Run:
    runner: str
    tests: list[Test] = field(default_factory=list)
    unnamed: Counter[Outcome] = field(default_factory=Counter)
    has_ended: bool = False
    is_inner: bool = False  # A test started it, so its results are that test's own business.

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(test.outcome for test in self.tests) + self.unnamed


def add_up(runs: list[Run], checkout: Path, workdir: str = "") -> TestReport:
    """A test that ran more than once counts once. It failed if it ever did, and is skipped only if it always was."""
    tests: dict[str, Test] = {}
    unnamed: Counter[Outcome] = Counter()
    for run in runs:
        unnamed += run.unnamed
        for test in _numbered(_without_checkout(run.tests, checkout, workdir)):
            if test.name not in tests or _WEIGHT[test.outcome] > _WEIGHT[tests[test.name].outcome]:
                tests[test.name] = test
    counts = Counter(test.outcome for test in tests.values()) + unnamed
    return TestReport(
        runners=tuple(dict.fromkeys(run.runner for run in runs)),
        tests=tuple(sorted(tests.values())),
        passed=counts["passed"],
        failed=counts["failed"],
        skipped=counts["skipped"],
        cut_short=not all(run.has_ended for run in runs),
    )


def _without_checkout(tests: list[Test], checkout: Path, workdir: str) -> Iterable[Test]:
    """The checkout's path differs each time. It turns up in files, and in the parameters that are part of a name."""
    spellings = sorted({str(checkout), str(checkout.resolve())}, key=len, reverse=True)
    for name, outcome, file in tests:
        if workdir and file and os.access(checkout / workdir / file, os.F_OK):  # Its runner named it from there.
            file = os.path.normpath(Path(workdir, file))
        for spelling in spellings:
            name = name.replace(f"{spelling}/", "").replace(spelling, ".")
            file = file.removeprefix(f"{spelling}/")
        if file.startswith("/"):
            name, file = name.replace(file, Path(file).name), ""
        yield Test(name, outcome, file)


def _numbered(tests: Iterable[Test]) -> Iterable[Test]:
    """Many runners let two tests have the same title."""
    seen: Counter[str] = Counter()
    for test in tests:
        seen[test.name] += 1
        yield test if seen[test.name] == 1 else test._replace(name=f"{test.name} #{seen[test.name]}")
