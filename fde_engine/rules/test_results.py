"""Whether a command passed, given its exit code and what its test runners reported, and how that is said."""

from collections.abc import Collection

from fde_engine.engagement.facts import ResultRecorded, TestsRun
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


def describe(result: ResultRecorded) -> str:
    """How a result came about, in a few words."""
    if result.attested_by:
        return f"manual check, attested by {result.attested_by}"
    if result.by_suite:
        return f"its tests passed in the suite {result.by_suite}"
    if result.timed_out:
        return f"timed out after {result.seconds:.0f} s"
    if result.before_work and not result.passed:
        return "it passes on the old code too, so it shows nothing"
    ending = f"exit {result.exit_code}"
    if result.tests:
        contrast = "but " if result.exit_code == 0 and not result.passed else ""
        return f"{ending}, {contrast}{_describe_tests(result.tests)}"
    if result.exit_code == 0 and not result.passed:
        return "exit 0, but it ran no test"
    return f"{ending}, judged by its exit code alone" if result.passed and result.by_exit_code else ending


def _describe_tests(tests: TestsRun) -> str:
    if tests.cut_short:
        return "its test runner ended without reporting"
    counts = {
        "failed": tests.failed - tests.known_failures,
        "passed": tests.passed,
        "skipped": tests.skipped,
        "failed as before the work began": tests.known_failures,
    }
    if not any(counts.values()):
        return "it ran no test"
    said = ", ".join(f"{count} {outcome}" for outcome, count in counts.items() if count)
    return f"tests: {said}" if tests.passed or tests.failed else f"no test passed: {said}"
