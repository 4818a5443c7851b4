"""Earlier tests hold as they were written: finding where new code passes only because they were changed."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from fde_engine.attempts.commands.command_run import CommandRun, recorded_tests
from fde_engine.attempts.commands.set_up import run_on
from fde_engine.attempts.judging.changed_tests import ChangedTests
from fde_engine.documents.items import Item
from fde_engine.rules import evidence
from fde_engine.runners.report import Test
from fde_engine.session.session import Session
from fde_engine.text import listed

_NOT_LOADED = "unittest.loader._FailedTest."  # How unittest names a module or a test that it could not load.


class Weakening(NamedTuple):
    reason: str
    files: Collection[str]
    output: str = ""


class EarlierTests:
    def __init__(self, session: Session, change: ChangedTests, runs: Mapping[str, CommandRun], own: Collection[str]):
        """`runs` are the passes on the new code. `own` are the items that the new code was written for."""
        self._session = session
        self._change = change
        self._runs = runs
        self._own = own
        self._items = [session.engagement.by_id[id] for id, run in runs.items() if not run.result.by_suite]

    def weakenings(self, on_old_code: Mapping[str, CommandRun]) -> list[Weakening]:
        """`on_old_code` holds any runs of the new tests on the old code, which show what tests there were."""
        as_written = self._run_as_written()
        failing = [item for item in self._items if item.id in as_written and not self._holds(item, as_written[item.id])]
        if failing:
            return [self._fails_as_written(as_written[item.id], self._runs[item.id]) for item in failing]

        # The recorded tests may come from another machine, which skips others, so a loss is confirmed on this one.
        suspects = []
        for item in self._items:
            expected = recorded_tests(self._session, evidence.last_pass(self._session.engagement, item))
            if item.id in on_old_code:
                expected += [test for test in on_old_code[item.id].report.tests if test.file in self._change.earlier]
            if self._is_first_run_of_suite(item) or self._lost(item, expected, as_written.get(item.id)):
                suspects.append(item)
        before = self._run_on(self._change.old, suspects)
        lost = {item.id: self._lost(item, before[item.id].report.tests, as_written.get(item.id)) for item in suspects}
        return [self._no_longer_runs(id, tests) for id, tests in lost.items() if tests]

    def weakenings_for(self, milestones: Sequence[Item]) -> list[Weakening]:
        """These milestones are still to be built, so their tests may fail. None may stop failing by being changed."""
        change = self._change
        affected = [milestone for milestone in milestones if change.alters_files_of(milestone)]
        if not affected:
            return []
        as_written = self._run_on(change.new_code_with_earlier_tests(keep_added=True), affected)
        failing = [milestone for milestone in affected if as_written[milestone.id].report.failed]
        pairs = [(as_written[id], now) for id, now in self._run_on(change.new, failing).items()]
        return [self._fails_as_written(*pair) for pair in pairs if self._earlier_failures(*pair)]

    def _is_first_run_of_suite(self, item: Item) -> bool:
        """No result names its tests yet, so only the old code can show what there was to lose."""
        is_first = item.kind == "suite" and not evidence.last_pass(self._session.engagement, item)
        return is_first and bool(self._change.earlier) and self._change.differs

    def _run_as_written(self) -> dict[str, CommandRun]:
        """Run the new code with the earlier test files and settings, if it has changed any."""
        change = self._change
        items = [item for item in self._items if change.altered and not self._runs_only_new_tests(item)]
        if not items:
            return {}
        runs = self._run_on(change.new_code_with_earlier_tests(keep_added=True), items)
        # A new test file may clash with the one that it was moved from, or need a helper that was put back.
        doubtful = [item for item in items if change.added and not self._holds(item, runs[item.id])]
        if doubtful:
            without_added = self._run_on(change.new_code_with_earlier_tests(keep_added=False), doubtful)
            for item in doubtful:
                run = without_added[item.id]
                failures = self._earlier_failures(runs[item.id], self._runs[item.id])
                if self._holds(item, run) and (_ran_tests(run) or not failures or _did_not_compile(runs[item.id])):
                    runs[item.id] = run
        return runs

    def _run_on(self, commit: str, items: Sequence[Item]) -> dict[str, CommandRun]:
        return run_on(self._session, self._change.repo, commit, self._change.new, items)

    def _runs_only_new_tests(self, item: Item) -> bool:
        change = self._change
        if item.id not in self._own or change.named_in(item.command, change.earlier):
            return False
        return bool(change.named_in(item.command, change.added)) and not change.named_in(item.command, change.altered)

    def _holds(self, item: Item, as_written: CommandRun) -> bool:
        report = as_written.report
        if as_written.result.passed:
            return True
        if as_written.result.timed_out or report.cut_short or not report.runners:
            return False
        if not _ran_tests(as_written):  # All of its tests are new, and stand in a file that was put back.
            return item.id in self._own
        named_failures = [test for test in report.tests if test.outcome == "failed"]
        if len(named_failures) != report.failed or self._earlier_failures(as_written, self._runs[item.id]):
            return False
        return report.failed > 0 and report.passed > 0

    def _earlier_failures(self, as_written: CommandRun, now: CommandRun) -> list[str]:
        """The failed tests, less those that are new, that may change, or that failed before the work began."""
        free = self._change.added | self._change.allowed
        excused = {test.name for test in now.report.tests if test.outcome == "failed"}
        excused |= _absent_tests(as_written)
        failed = [test for test in as_written.report.tests if test.outcome == "failed"]
        return [test.name for test in failed if not _is_in(test, free) and test.name not in excused]

    def _lost(self, item: Item, before: Sequence[Test], as_written: CommandRun | None) -> list[Test]:
        """The tests that ran before and are now skipped or gone, other than by a move or a new name."""
        now = self._runs[item.id].report
        if not now.is_named:
            return []
        outcomes = {test.name: test.outcome for test in now.tests}
        known = {test.name for test in before}
        newcomers = [test for test in now.tests if test.outcome == "passed" and test.name not in known]
        held = {test.name for test in as_written.report.tests if test.outcome == "passed"} if as_written else set()

        missing = []
        for test in dict.fromkeys(before):
            # A failure with no test's name is a file that could not be loaded.
            had_run = test.outcome == "passed" or (
                test.outcome == "failed" and item.id in self._own and "::" in test.name
            )
            if had_run and test.file not in self._change.allowed and outcomes.get(test.name, "skipped") == "skipped":
                missing.append(test)
        # A test whose file was altered may go only if it still passes as it was written.
        may_go = [
            test
            for test in missing
            if test.name not in outcomes and (test.name in held or test.file not in self._change.altered)
        ]
        replaced = _replaced(may_go, newcomers, self._change.renamed if may_go else {})
        return [test for test in missing if test not in replaced]

    def _fails_as_written(self, run: CommandRun, now: CommandRun) -> Weakening:
        id, files = run.result.item, list(self._change.altered)
        failures = self._earlier_failures(run, now)
        reason = f"{id} fails with the earlier tests and settings as they were written, before {listed(files)} changed."
        return Weakening(f"{reason} These fail: {listed(failures)}." if failures else reason, files, run.output[-2000:])

    def _no_longer_runs(self, id: str, tests: list[Test]) -> Weakening:
        names = listed([test.name for test in tests])
        files = {test.file for test in tests if test.file} | self._change.altered.keys()
        return Weakening(
            f"{id} no longer runs these earlier tests, which are skipped, deleted or left out: {names}.", files
        )


def _ran_tests(run: CommandRun) -> bool:
    return run.report.passed > 0 or run.report.failed > len(_absent_tests(run))


def _did_not_compile(run: CommandRun) -> bool:
    """go and cargo then name only the package, whether the fault is in a new file or an earlier one."""
    failed = [test.name for test in run.report.tests if test.outcome == "failed"]
    return run.report.runners in (("go",), ("cargo",)) and not any("::" in name for name in failed)


def _is_in(test: Test, files: Collection[str]) -> bool:
    if not test.name.startswith(_NOT_LOADED):
        return test.file in files
    module = test.name.removeprefix(_NOT_LOADED).replace(".", "/")
    return any(f"/{file}".endswith(f"/{module}.py") for file in files)


def _absent_tests(run: CommandRun) -> set[str]:
    """When unittest is asked for a test that its file does not hold, it makes up one that fails."""
    missing = re.findall(r"(?m)^AttributeError: .* has no attribute '(\w+)'", run.output)
    return {_NOT_LOADED + name for name in missing} & {test.name for test in run.report.tests}


def _replaced(gone: list[Test], newcomers: list[Test], renamed_files: Mapping[str, str]) -> set[Test]:
    """The tests that were moved, keeping their title, or renamed within their file. A newcomer stands for only one."""

    def is_in_renamed_file(test: Test, other: Test) -> bool:
        return renamed_files.get(test.file) == other.file

    spare = list(newcomers)
    replaced = set()
    for is_same in (_has_same_title, _is_in_same_file, is_in_renamed_file):
        for test in gone:
            match = next((new for new in spare if test not in replaced and is_same(test, new)), None)
            if match:
                spare.remove(match)
                replaced.add(test)
    return replaced


def _has_same_title(test: Test, other: Test) -> bool:
    return test.name.rpartition("::")[2] == other.name.rpartition("::")[2]


def _is_in_same_file(test: Test, other: Test) -> bool:
    return test.name.partition("::")[0] == other.name.partition("::")[0]
