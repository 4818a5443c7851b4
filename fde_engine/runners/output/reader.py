"""What the readers of each runner's output have in common."""

import re
from collections import Counter
from collections.abc import Callable, Mapping

from fde_engine.runners.report import OUTCOMES, Outcome, Test
from fde_engine.runners.run import Run

# Memory is bounded by these. Whatever lies beyond them is still counted.
MOST_NAMES = 100_000
MOST_RUNS = 10_000
MOST_NESTING = 20

Rule = tuple[str, Callable[[re.Match[str]], None]]


class Transcript:
    """The runs that the output has shown, in the order in which they ended."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.overflow: dict[str, Run] = {}
        self.names_left = MOST_NAMES

    def add(self, run: Run) -> None:
        if len(self.runs) < MOST_RUNS:
            self.runs.append(run)
            return
        rest = self.overflow.setdefault(run.runner, Run(run.runner, has_ended=True))
        rest.unnamed += run.counts
        rest.has_ended = rest.has_ended and run.has_ended

    def disown_since(self, position: int) -> None:
        """The runs from this position on came out in the midst of another, so one of its tests printed them."""
        del self.runs[position:]


class Reader:
    """A subclass gives patterns for whole lines, each with the method that takes such a line."""

    runner: str

    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.tests: list[Test] = []
        # For each run that has begun: where the transcript stood, and the tests of the run around it.
        self._begun: list[tuple[int, list[Test]]] = []

    def rules(self) -> list[Rule]:
        raise NotImplementedError

    def begin(self, _: object = None) -> None:
        if len(self._begun) < MOST_NESTING:
            self._begun.append((len(self.transcript.runs), self.tests))
            self.tests = []

    def note(self, test: Test) -> None:
        if self.transcript.names_left > 0:
            self.transcript.names_left -= 1
            self.tests.append(test)

    def end(self, counts: Mapping[Outcome, int]) -> None:
        """The runner's own counts decide. Names that do not fit them were printed by something else."""
        named = Counter(test.outcome for test in self.tests)
        trusted = {outcome for outcome in OUTCOMES if named[outcome] <= counts.get(outcome, 0)}
        tests = [test for test in self.tests if test.outcome in trusted]
        run = Run(self.runner, tests, Counter(counts) - Counter(test.outcome for test in tests), has_ended=True)
        self.leave()
        self.transcript.add(run)

    def leave(self, _: object = None) -> None:
        self.tests = []
        if self._begun:
            position, self.tests = self._begun.pop()
            self.transcript.disown_since(position)

    def finish(self) -> None:
        if self._begun:
            self.transcript.add(Run(self.runner, self.tests))

    def make_sure_of_failure(self) -> None:
        """A runner's last words say that something failed. `tail` may have cut off what it was."""
        runs = [run for run in self.transcript.runs if run.runner == self.runner]
        if runs and not any(run.counts["failed"] for run in runs):
            runs[-1].unnamed["failed"] += 1


def counts_in(summary: str, outcome_of_word: Mapping[str, Outcome]) -> Counter[Outcome]:
    """The counts in a summary such as `1 failed, 2 passed`."""
    counts: Counter[Outcome] = Counter()
    for number, word in re.findall(r"\b(\d{1,9}) ([a-z]+)", summary):
        if word in outcome_of_word:
            counts[outcome_of_word[word]] += int(number)
    return counts
