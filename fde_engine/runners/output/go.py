"""The output of `go test`. Each package counts as a run.

Without `-v` or `-json` Go says nothing of the tests that pass, so a package that passes counts as one unnamed test.
"""

import json
import re

from fde_engine.runners.output.reader import MOST_RUNS, Reader, Rule, Transcript
from fde_engine.runners.report import Outcome, Test
from fde_engine.runners.run import Run

_WORDS: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}


class GoReader(Reader):
    runner = "go"

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript)
        # For each test that has begun: where the transcript stood, the package's tests, and how many they were.
        self._running: dict[str, tuple[int, list[Test], int]] = {}
        self._ends_in_failure = False
        self._tests_of_package: dict[str, list[Test]] = {}  # With `-json`, packages report at the same time.

    def rules(self) -> list[Rule]:
        return [
            (r"=== RUN   (\S+)", self._test_began),
            # The verdict follows on the same line if the test's own output did not end with a line break.
            (r"(.*?)--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)", self._test_ended),
            (r"(ok  |FAIL|\?   )\t(\S+)[\t ]([\d.]+s.*|\(cached\).*|\[.*\])", self._package_line),
            (r'\{"Time":"[^"]*","Action":"(?:pass|fail|skip)",.*\}', self._event),
            (r"FAIL", self._verdict),
        ]

    def _test_began(self, line: re.Match[str]) -> None:
        if len(self._running) < MOST_RUNS:
            self._running[line[1]] = (len(self.transcript.runs), self.tests, len(self.tests))

    def _test_ended(self, line: re.Match[str]) -> None:
        prefix, verdict, name = line.groups()
        if name in self._running:
            position, tests, count = self._running.pop(name)
            self.transcript.disown_since(position)
            if self.tests is not tests:  # The test has printed the end of some other package.
                self.tests = tests
                del tests[count:]
        elif prefix.strip() or (prefix and "/" not in name):
            return  # A test has logged it.
        self.note(Test(name, _WORDS[verdict.lower()]))

    def _verdict(self, _: re.Match[str]) -> None:
        self._ends_in_failure = True

    def _package_line(self, line: re.Match[str]) -> None:
        self._ends_in_failure = False
        verdict, package, remark = line.groups()
        tests, self.tests = self.tests, []
        run = self._package(package, tests, has_failed=verdict == "FAIL")
        if verdict.startswith("ok") and not run.tests and "[no tests to run]" not in remark:
            run.unnamed["passed"] = 1
        self.transcript.add(run)

    def _event(self, line: re.Match[str]) -> None:
        try:
            event = json.loads(line[0])
        except (ValueError, RecursionError):
            return
        package, outcome = str(event.get("Package")), _WORDS.get(str(event["Action"]), "failed")
        if "Test" not in event:
            tests = self._tests_of_package.pop(package, [])
            self.transcript.add(self._package(package, tests, has_failed=outcome == "failed"))
        elif self.transcript.names_left > 0:
            self.transcript.names_left -= 1
            self._tests_of_package.setdefault(package, []).append(Test(str(event["Test"]), outcome))

    def _package(self, package: str, tests: list[Test], has_failed: bool) -> Run:
        if not has_failed:
            tests = [test for test in tests if test.outcome != "failed"]  # Only a test can have printed those.
        # A test passes even if all of its subtests are skipped, so they count in its place.
        parents = {test.name.rpartition("/")[0] for test in tests}
        tests = [test for test in tests if test.name not in parents or test.outcome == "failed"]
        run = Run(self.runner, [Test(f"{package}::{test.name}", test.outcome) for test in tests], has_ended=True)
        if has_failed and not run.counts["failed"]:
            run.tests.append(Test(package, "failed"))
        return run

    def finish(self) -> None:
        if self._ends_in_failure:
            self.make_sure_of_failure()
        # A test program that was built with `go test -c` and run by itself prints no line for its package.
        unreported = self.tests + [test for tests in self._tests_of_package.values() for test in tests]
        if unreported or self._running:
            self.transcript.add(Run(self.runner, unreported, has_ended=not (self._running or self._tests_of_package)))
