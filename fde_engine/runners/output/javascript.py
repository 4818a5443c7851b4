"""The summaries of node --test, Jest, vitest, mocha and tape. All but tape have a hook that names their tests."""

import re
from collections import Counter

from fde_engine.runners.output.reader import MOST_NAMES, Reader, Rule, Transcript, counts_in
from fde_engine.runners.report import Outcome, Test
from fde_engine.runners.run import Run

_WORDS: dict[str, Outcome] = {
    "pass": "passed",
    "passed": "passed",
    "fail": "failed",
    "failed": "failed",
    "failing": "failed",
    "cancelled": "failed",
    "skipped": "skipped",
    "pending": "skipped",
    "todo": "skipped",
    "expected": "skipped",
}
_TAPE_PASSES = r"# pass  (\d{1,9})"  # Its summary begins as Node's does, and differs first in these two spaces.


class NodeReader(Reader):
    runner = "node"

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript)
        self._counts: Counter[Outcome] = Counter()
        self._empty_files = 0

    def rules(self) -> list[Rule]:
        script = r"(?:/.*|\S+)\.[cm]?[jt]s"
        return [
            (rf"ok \d+ - {script}|✔ {script} \([\d.]+ms\)", self._empty_file),
            (r"[#ℹ] tests \d+", lambda _: self._counts.update(passed=0)),
            (r"[#ℹ] (pass|fail|cancelled|skipped|todo) (\d{1,9})", self._count),
            (_TAPE_PASSES, lambda _: self._counts.clear()),
            (r"[#ℹ] duration_ms [\d.]+", self._summary),
        ]

    def _empty_file(self, _: re.Match[str]) -> None:
        """Node reports a file that holds no test as a passing test with the file's name."""
        self._empty_files += 1

    def _count(self, line: re.Match[str]) -> None:
        self._counts[_WORDS[line[1]]] += int(line[2])

    def _summary(self, _: object = None) -> None:
        # Where `tail` has cut off the count of passes, what is left says something only if it holds a failure.
        if "passed" in self._counts or self._counts["failed"]:
            self._counts["passed"] = max(0, self._counts["passed"] - self._empty_files)
            self.end(self._counts)
        self._counts, self._empty_files = Counter(), 0

    def finish(self) -> None:
        self._summary()


class _FileCountingReader(Reader):
    """Jest and vitest count files on one line and tests on the next. A file that cannot be loaded has no tests."""

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript)
        self._failed_files = 0

    def _files(self, line: re.Match[str]) -> None:
        self._failed_files = counts_in(line[1], _WORDS)["failed"]

    def _summary(self, line: re.Match[str]) -> None:
        counts = counts_in(line[1], _WORDS)
        counts["failed"] = max(counts["failed"], self._failed_files)
        self._failed_files = 0
        self.end(counts)


class JestReader(_FileCountingReader):
    runner = "jest"

    def rules(self) -> list[Rule]:
        return [
            (r"Test Suites: (.*\d total)", self._files),
            (r"Tests: +(\d.* total)", self._summary),
            (r"No tests found, exiting with code \d", lambda _: self._nothing(has_ended=True)),
            (r' *● +process\.exit called with "0"', lambda _: self._nothing(has_ended=False)),
        ]

    def _nothing(self, has_ended: bool) -> None:
        self.transcript.add(Run(self.runner, has_ended=has_ended))


class VitestReader(_FileCountingReader):
    runner = "vitest"

    def rules(self) -> list[Rule]:
        return [
            (r" Test Files  (\d.*\(\d+\))", self._files),
            (r" {6}Tests  (\d.*\(\d+\)|no tests)", self._summary),
            (r" {5}Errors  (\d{1,9}) errors?", self._unhandled_errors),
            (r"No test files found, exiting with code \d", self._no_files),
        ]

    def _unhandled_errors(self, line: re.Match[str]) -> None:
        if self.transcript.runs and self.transcript.runs[-1].runner == self.runner:
            self.transcript.runs[-1].unnamed["failed"] += 1

    def _no_files(self, _: re.Match[str]) -> None:
        self.end({})


class MochaReader(Reader):
    runner = "mocha"

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript)
        self._latest: Run | None = None

    def rules(self) -> list[Rule]:
        return [
            (r"  (\d{1,9}) passing \(\d+\w+\)", self._passing),
            (r"  (\d{1,9}) (failing|pending)", self._others),
        ]

    def _passing(self, line: re.Match[str]) -> None:
        self._latest = Run(self.runner, has_ended=True)
        self._latest.unnamed["passed"] = int(line[1])
        self.transcript.add(self._latest)

    def _others(self, line: re.Match[str]) -> None:
        if self._latest:
            self._latest.unnamed[_WORDS[line[2]]] += int(line[1])


class TapeReader(Reader):
    """Tape prints a test's title as a comment, and then a line for each assertion. Its summary counts assertions."""

    runner = "tape"

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript)
        self._title = ""
        self._is_new_test = True
        self._latest: Run | None = None

    def rules(self) -> list[Rule]:
        return [
            (r"TAP version \d+", self.leave),
            (r"# (.+)", self._comment),
            (r"(not )?ok \d+ .*?( # (?:SKIP|TODO)\b.*)?", self._assertion),
            (_TAPE_PASSES, self._passes),
            (r"# fail  [1-9]\d*", self._failures),
        ]

    def _comment(self, line: re.Match[str]) -> None:
        self._title, self._is_new_test = line[1], True
        if line[1].startswith("SKIP ") and len(self.tests) < MOST_NAMES:
            self.tests.append(Test(line[1].removeprefix("SKIP "), "skipped", ""))

    def _assertion(self, line: re.Match[str]) -> None:
        """A test failed if any of its assertions did, and was skipped only if all of them were."""
        if len(self.tests) >= MOST_NAMES:
            return
        if self._is_new_test or not self.tests:
            self.tests.append(Test(self._title, "skipped", ""))
            self._is_new_test = False
        if not line[2] and self.tests[-1].outcome != "failed":
            self.tests[-1] = self.tests[-1]._replace(outcome="failed" if line[1] else "passed")

    def _passes(self, line: re.Match[str]) -> None:
        self._latest = Run(self.runner, self.tests, has_ended=True)
        if not self.tests:  # `tail` has left only the summary.
            self._latest.unnamed["passed"] = int(line[1])
        self.transcript.add(self._latest)
        self.leave()

    def _failures(self, _: re.Match[str]) -> None:
        if self._latest and not self._latest.counts["failed"]:
            self._latest.unnamed["failed"] += 1
