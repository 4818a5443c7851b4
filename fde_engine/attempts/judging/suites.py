"""Suites: which of their failures are old, and which milestones their results speak for."""

from fde_engine.attempts.commands.command_run import CommandRun, recorded_tests
from fde_engine.attempts.commands.set_up import run_on
from fde_engine.attempts.judging import old_code
from fde_engine.documents.items import Item
from fde_engine.engagement.facts import BaselineRecorded
from fde_engine.git.repo import Repo
from fde_engine.rules import evidence
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session


def with_old_failures_excused(session: Session, repo: Repo, item: Item, run: CommandRun) -> CommandRun:
    """In a suite, a test that failed before the work began and has not passed since does not count."""
    if item.kind != "suite" or not run.report.failed:
        return run
    last_pass = evidence.last_pass(session.engagement, item, since_round=session.state.round)
    if last_pass:
        return run.excusing({test.name for test in recorded_tests(session, last_pass) if test.outcome == "failed"})
    baseline = session.state.baselines.get(item.command) or _take_baseline(session, repo, item, run)
    return run.excusing(set(baseline.failed)) if baseline else run


def _take_baseline(session: Session, repo: Repo, item: Item, run: CommandRun) -> BaselineRecorded | None:
    commit = run.result.commit
    old = old_code.before_work(session, repo, commit)
    if old is None:
        return None
    report = run.report if old == commit else run_on(session, repo, old, commit, [item])[item.id].report
    if not report.runners:  # Its set-up failed, or the suite did not exist yet.
        return None
    failed = tuple(test.name for test in report.tests if test.outcome == "failed")
    baseline = BaselineRecorded(item=item.id, command=item.command, commit=old, failed=failed)
    with open_to_edit(session.context, session.slug) as recording:
        recording.record(baseline)
    return baseline


def shown_by_suite(session: Session, milestone: Item, suite_runs: list[CommandRun]) -> CommandRun | None:
    """A pass for an earlier milestone, if every test with which it last passed has just passed in a suite."""
    engagement = session.engagement
    last_pass = evidence.last_pass(engagement, milestone)
    tests = recorded_tests(session, last_pass)
    needed = {test.name for test in tests if test.outcome == "passed"}
    if not (last_pass and last_pass.tests and needed and len(needed) == last_pass.tests.passed):
        return None
    for suite in suite_runs:
        if suite.result.passed and needed <= {test.name for test in suite.report.tests if test.outcome == "passed"}:
            return CommandRun(suite.result, "").changed(
                item=milestone.id,
                item_hash=engagement.item_hash(milestone),
                covers=engagement.covers(milestone),
                command=milestone.command,
                exit_code=None,
                seconds=0,
                tail="",
                observed=(),
                tests=last_pass.tests,
                by_suite=suite.result.item,
            )
    return None
