"""New tests must bite: running a milestone's Accept command on the code from before its work."""

from typing import NamedTuple

from fde_engine.attempts import old_code
from fde_engine.attempts.changed_tests import ChangedTests
from fde_engine.attempts.command_run import CommandRun, recorded_tests
from fde_engine.attempts.set_up import run_on
from fde_engine.documents.items import Item
from fde_engine.git import commits, versions
from fde_engine.git.repo import Repo
from fde_engine.rules import evidence
from fde_engine.session.session import Session


class Bite(NamedTuple):
    on_old_code: CommandRun
    proves_nothing: bool = False
    in_prototype: bool = False  # The work that it proves was done during the prototype.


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

    # The work may be older than `old`. But code that comes with tests should be what makes them pass.
    change = ChangedTests(engagement, repo, old, new)
    if (change.changes_code and change.changes_tests) or not _has_tests_of_its_own(session, milestone, passed):
        return Bite(first, proves_nothing=True)
    prototype = old_code.before_build(session, repo)
    if prototype and not with_new_tests_on(prototype).result.passed:
        return Bite(first)
    before = old_code.before_prototype(session, repo, new) or versions.empty_commit(repo)
    if with_new_tests_on(before).result.passed:
        return Bite(first, proves_nothing=True)
    return Bite(first, in_prototype=True)


def _has_tests_of_its_own(session: Session, milestone: Item, passed: CommandRun) -> bool:
    """A command that only repeats what another milestone has shown says nothing about this one."""
    engagement = session.engagement
    others = [other for other in engagement.items("M") if other != milestone]
    passes = [result for other in others if (result := evidence.last_pass(engagement, other))]
    names = {test.name for test in passed.report.tests if test.outcome == "passed"}
    if not names:
        return all(result.command != milestone.command for result in passes)
    return bool(names - {test.name for result in passes for test in recorded_tests(session, result)})
