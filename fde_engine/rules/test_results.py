"""Whether a command passed, given its exit code and what its test runners reported."""

from collections.abc import Collection

from fde_engine.runners.commands import expects_tests
from fde_engine.runners.report import TestReport


def has_passed(command: str, exit_code: int, report: TestReport, known_failures: Collection[str] = ()) -> bool:
    """A failed test fails the command whatever it exits with, and so does a run of tests in which none passed.

    `known_failures` names tests that failed before the work began. They excuse themselves, and the exit code that they
    cause.
    """
    if not report.runners:
        return exit_code == 0 and not expects_tests(command)
    if report.cut_short or not report.passed:
        return False
    if report.failed:
        return count_known(report, known_failures) == report.failed
    return exit_code == 0


def count_known(report: TestReport, known_failures: Collection[str]) -> int:
    return len([test for test in report.tests if test.outcome == "failed" and test.name in known_failures])
