"""What came of running one of the plan's commands, and how that becomes a result in the journal."""

import json
from collections.abc import Collection
from typing import NamedTuple

from fde_engine.engagement.facts import Artifact, ResultRecorded
from fde_engine.rules import test_results
from fde_engine.runners.report import Test, TestReport
from fde_engine.session.session import Session
from fde_engine.text import listed

TAIL_CHARACTERS = 600
NO_TESTS = TestReport(runners=(), tests=(), passed=0, failed=0, skipped=0, cut_short=False)


class CommandRun(NamedTuple):
    result: ResultRecorded
    output: str
    report: TestReport = NO_TESTS
    artifacts: tuple[tuple[str, bytes], ...] = ()  # Each file's name and content.
    known_failures: frozenset[str] = frozenset()

    def changed(self, **changes: object) -> "CommandRun":
        return self._replace(result=self.result.model_copy(update=changes))

    def with_note(self, note: str) -> "CommandRun":
        """The run with the engine's own words after its output."""
        output = f"{self.output.rstrip()}\n{note}\n".lstrip("\n")
        return self.changed(tail=output[-TAIL_CHARACTERS:])._replace(output=output)

    def excusing(self, known_failures: Collection[str]) -> "CommandRun":
        """The run as it counts when these tests failed before the work began."""
        result = self.result
        if result.tests is None or result.exit_code is None or result.timed_out:
            return self
        passed = test_results.has_passed(result.command, result.exit_code, self.report, known_failures)
        tests = result.tests.model_copy(
            update={"known_failures": test_results.count_known(self.report, known_failures)}
        )
        return self.changed(passed=passed, tests=tests)._replace(known_failures=frozenset(known_failures))

    def recorded(self, session: Session, **changes: object) -> ResultRecorded:
        """The result as a fact, with its output, its tests' names and its files staged beside it."""
        stage = session.journal.blobs.stage
        changes["output"] = stage(self.output.encode()) if self.output else None
        changes["artifacts"] = tuple(
            Artifact(name=name, blob=stage(data), size=len(data)) for name, data in self.artifacts
        )
        if self.result.tests and self.report.tests:
            names = json.dumps({"format": 1, "tests": self.report.tests}, ensure_ascii=False)
            changes["tests"] = self.result.tests.model_copy(update={"names": stage(names.encode())})
        return self.result.model_copy(update=changes)

    def __str__(self) -> str:
        result = self.result
        outcome = "passed" if result.passed else "failed"
        heading = f"{result.item} {outcome} ({test_results.describe(result)}): {result.command}"
        # The command's own output may have been cut or silenced.
        failed = {test.name for test in self.report.tests if test.outcome == "failed" and not result.passed}
        lines = [heading]
        if new := failed - self.known_failures:
            lines.append(f"Failed: {listed(new)}.")
        if old := failed & self.known_failures:
            lines.append(f"These failed before the work began and do not count, so leave them alone: {listed(old)}.")
        return "\n".join([*lines, self.output[-3000:]]).rstrip()


def recorded_tests(session: Session, result: ResultRecorded | None) -> list[Test]:
    """The tests that a stored result names."""
    data = session.blob(result.tests.names) if result and result.tests else None
    return [Test(*test) for test in json.loads(data)["tests"]] if data else []
