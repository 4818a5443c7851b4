"""The output of pytest and unittest."""

import re
from collections import Counter

from fde_engine.runners.output.reader import Reader, Rule, Transcript, counts_in
from fde_engine.runners.report import Outcome, Test

_PYTEST_WORDS: dict[str, Outcome] = {
    "passed": "passed",
    "failed": "failed",
    "error": "failed",
    "errors": "failed",
    "skipped": "skipped",
    "xfail": "skipped",
    "xfailed": "skipped",
    "xpass": "skipped",
    "xpassed": "skipped",
}
_UNITTEST_WORDS: dict[str, Outcome] = {"ok": "passed", "skipped": "skipped", "expected": "skipped"}


class PytestReader(Reader):
    runner = "pytest"

    def rules(self) -> list[Rule]:
        count = r"\d+ (?:subtests )?(?:passed|failed|errors?|skipped|xfailed|xpassed|deselected|warnings?|rerun)"
        seconds = r"in [\d.]+(?:s| seconds)(?: \(.*\))?"
        return [
            (r"=+ test session starts =+", self.begin),
            (r"([^\s:]+\.py::.+?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: .*)?", self._verbose_line),
            (r"(PASSED|FAILED|ERROR) ([^\s:]+\.py(?:::.+?)?)(?: - .*)?", self._short_summary_line),
            (rf"(?:=+ )?(no tests ran|{count}(?:, {count})*) {seconds}(?: =+)?", self._summary),
            (rf"=+ (?:no|[\d/]+) tests? collected.* {seconds} =+", self.leave),  # `--collect-only` is no run.
        ]

    def _verbose_line(self, line: re.Match[str]) -> None:
        self._note(name=line[1], word=line[2])

    def _short_summary_line(self, line: re.Match[str]) -> None:
        self._note(name=line[2], word=line[1])

    def _note(self, name: str, word: str) -> None:
        self.note(Test(name, _PYTEST_WORDS[word.lower()], name.partition("::")[0]))

    def _summary(self, line: re.Match[str]) -> None:
        self.tests = list(dict.fromkeys(self.tests))
        self.end(counts_in(line[1], _PYTEST_WORDS))


class UnittestReader(Reader):
    runner = "unittest"

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript)
        self._ran: int | None = None

    def rules(self) -> list[Rule]:
        test = r"(\w+) \(([\w.]+)\)"
        return [
            (rf"{test} \.\.\. (ok|FAIL|ERROR|skipped|expected|unexpected)\b.*", self._verbose_line),
            (rf"(?:FAIL|ERROR): {test}.*", lambda line: self._note(line[1], line[2], "failed")),
            (r"Ran (\d{1,9}) tests? in [\d.]+s", self._total),
            (r"(OK|FAILED|NO TESTS RAN)(?: \(([a-z =,\d]+)\))?", self._verdict),
        ]

    def _verbose_line(self, line: re.Match[str]) -> None:
        self._note(line[1], line[2], _UNITTEST_WORDS.get(line[3], "failed"))

    def _note(self, method: str, id: str, outcome: Outcome) -> None:
        module, _, case = id.removesuffix(f".{method}").rpartition(".")
        self.note(Test(f"{module}::{case}::{method}", outcome))

    def _total(self, line: re.Match[str]) -> None:
        self._ran = int(line[1])

    def _verdict(self, line: re.Match[str]) -> None:
        if self._ran is None and not (line[1] == "FAILED" and re.match("failures=|errors=", line[2] or "")):
            return  # Many programs print a bare OK or FAILED.
        counts: Counter[Outcome] = Counter()
        for kind, number in re.findall(r"(\w[a-z ]*)=(\d{1,9})", line[2] or ""):
            counts["skipped" if kind in ("skipped", "expected failures") else "failed"] += int(number)
        counts["passed"] = max(0, (self._ran or 0) - counts.total())
        self.tests = list(dict.fromkeys(self.tests))
        self._ran = None
        self.end(counts)
