"""New tests must bite: running a milestone's Accept command on the code from before its work."""

from typing import NamedTuple

from fde_engine.attempts.commands.command_run import CommandRun, recorded_tests
from fde_engine.attempts.commands.set_up import run_on
from fde_engine.attempts.judging import old_code
from fde_engine.attempts.judging.changed_tests import ChangedTests
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import ResultRecorded
from fde_engine.git import commits, versions
from fde_engine.git.repo import Repo
from fde_engine.rules import evidence, final_code
from fde_engine.runners.report import Test
from fde_engine.session.session import Session

_NEVER_FAILED = (
    "This command passes on the code from before the work too, so it does not show that the request was met. "
    "Add a test that it runs, and that fails without the change. If no behaviour is meant to change, "
    "a person can give the milestone '- Upkeep: why' in the plan."
)


class Bite(NamedTuple):
    on_old_code: CommandRun
    proves_nothing: bool = False
    in_prototype: bool = False  # The work that it proves was done during the prototype.

    def applied_to(self, passed: CommandRun, must_fail_first: bool) -> CommandRun:
        """The milestone's first pass, as it counts in the light of this."""
        run = passed.changed(before_work=self.proves_nothing, in_prototype=self.in_prototype)
        if self.proves_nothing and must_fail_first:
            return run.changed(passed=False).with_note(_NEVER_FAILED)
        return run


def try_on_old_code(session: Session, repo: Repo, milestone: Item, passed: CommandRun, old: str) -> Bite:
    """`passed` is its first pass, and `old` the code just before that."""
    engagement, new = session.engagement, passed.result.commit
    runs = {commits.tree_of(repo.root, new): passed}

    def with_new_tests_on(commit: str) -> CommandRun:
        mixed = ChangedTests(engagement, repo, commit, new).old_code_with_new_tests()
        tree = commits.tree_of(repo.root, mixed)
        if tree not in runs:
            runs[tree] = run_on(session, repo, mixed, new, [milestone])[milestone.id]
        return runs[tree]

    first = with_new_tests_on(old)
    if not first.result.passed:
        return Bite(first)

    # The work may be older than `old`. But new code should be what makes its tests pass, and the suite
    # as a whole shows nothing about it unless some part failed before.
    change = ChangedTests(engagement, repo, old, new)
    is_the_suite = any(suite.command == milestone.command for suite in final_code.suites(engagement))
    if change.changes_code and (change.changes_tests or is_the_suite):
        return Bite(first, proves_nothing=True)
    others = _passes_of_other_milestones(engagement, milestone)
    theirs = {test.name for result in others for test in recorded_tests(session, result)}
    named = [test for test in passed.report.tests if test.outcome == "passed"]
    own = [test for test in named if test.name not in theirs]
    # A command that only repeats what another milestone has shown says nothing about this one.
    if not own and (named or any(result.command == milestone.command for result in others)):
        return Bite(first, proves_nothing=True)
    prototype = old_code.before_build(session, repo)
    if prototype and _fails_for(own, with_new_tests_on(prototype)):
        return Bite(first)
    before = old_code.before_work(session, repo, new) or versions.empty_commit(repo)
    if _fails_for(own, with_new_tests_on(before)):
        return Bite(first, in_prototype=engagement.request is None)
    return Bite(first, proves_nothing=True)


def _passes_of_other_milestones(engagement: Engagement, milestone: Item) -> list[ResultRecorded]:
    others = [other for other in engagement.items("M") if other != milestone]
    return [result for other in others if (result := evidence.last_pass(engagement, other))]


def _fails_for(own: list[Test], run: CommandRun) -> bool:
    """Whether the run fails for the milestone's own tests. On older code, those of other milestones fail too."""
    if run.result.passed:
        return False
    failed_files = {test.file for test in run.report.tests if test.outcome == "failed"}
    if not own or not failed_files:
        return True
    if run.report.passed:
        return not set(own) <= set(run.report.tests)
    # pytest runs nothing if any file fails to load, so only the files tell whose failure it is.
    return "" in failed_files or any(test.file in failed_files for test in own)
