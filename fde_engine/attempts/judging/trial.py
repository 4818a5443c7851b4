"""The trial of submitted code: merging it with the current code, and holding it to the plan's commands and tests."""

from typing import NamedTuple

from fde_engine.attempts.commands.command_run import CommandRun
from fde_engine.attempts.commands.set_up import FRESH, ready_checkout
from fde_engine.attempts.commands.variables import require_variables
from fde_engine.attempts.judging import suites
from fde_engine.attempts.judging.changed_tests import ChangedTests
from fde_engine.attempts.judging.earlier_tests import EarlierTests, Weakening
from fde_engine.attempts.judging.new_tests import try_on_old_code
from fde_engine.documents.items import Item
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.git import versions
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE, scratch
from fde_engine.git.worktree import MergeConflict, checkout
from fde_engine.rules import evidence, final_code, rounds
from fde_engine.rules.tasks import items_to_pass, own_items
from fde_engine.session.session import Session


class Trial(NamedTuple):
    commit: str
    runs: list[CommandRun]
    conflict: str = ""
    weakenings: tuple[Weakening, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.conflict and not self.weakenings and all(run.result.passed for run in self.runs)


def try_merged(session: Session, attempt: Attempt, repo: Repo, current_code: str) -> Trial:
    engagement, task = session.engagement, attempt.task
    submitted = session.state.attempts[attempt.id].submitted
    assert submitted
    try:
        merged = _merge(session, repo, current_code, submitted.commit)
    except MergeConflict as error:
        return Trial(current_code, [], error.message)

    # 1. The commands must pass on the merged code.
    own = own_items(engagement, task)
    change = ChangedTests(engagement, repo, current_code, merged, _may_change(session, repo, task))
    items = items_to_pass(engagement, task)
    # A deployment check waits for the end of the build, by when a change to its own files would go unseen.
    waiting = [check for check in final_code.final_checks(engagement) if check not in items]
    items += [check for check in waiting if change.alters_files_of(check)]
    require_variables(engagement, items)
    runs = _run_items(session, repo, task, merged, items)
    if not all(run.result.passed for run in runs.values()):
        return Trial(merged, list(runs.values()))

    # 2. A new milestone's tests should fail on the old code. If they do not, it lands with a lasting warning,
    # unless it delivers a request, which fails it.
    on_old_code = {}
    if task.kind == "milestone" and own and not evidence.has_ever_passed(engagement, task.id):
        bite = try_on_old_code(session, repo, own[0], runs[task.id], current_code)
        runs[task.id] = bite.applied_to(runs[task.id], rounds.must_fail_first(engagement, own[0]))
        on_old_code[task.id] = bite.on_old_code

    # 3. The earlier tests must hold as they were written.
    earlier = EarlierTests(session, change, runs, [item.id for item in own])
    milestones = rounds.in_play(engagement, engagement.items("M"))
    unbuilt = [milestone for milestone in milestones if milestone.command and milestone not in items]
    weakenings = earlier.weakenings(on_old_code) or earlier.weakenings_for(unbuilt)
    return Trial(merged, list(runs.values()), weakenings=tuple(weakenings))


def _merge(session: Session, repo: Repo, current_code: str, submitted: str) -> str:
    if repo.contains(submitted, current_code):
        return submitted
    with scratch(session.memory.key) as folder, checkout(repo, folder / CODE, current_code) as worktree:
        return worktree.merge(submitted)


def _run_items(session: Session, repo: Repo, task: Task, commit: str, items: list[Item]) -> dict[str, CommandRun]:
    """The last milestone makes the final code, so its trial takes no short cut."""
    is_final = final_code.completes_the_build(session.engagement, [task.id])
    runs: dict[str, CommandRun] = {}
    suite_runs: list[CommandRun] = []
    with ready_checkout(session, repo, commit, FRESH if is_final else commit, task.id) as ready:
        for item in items:
            is_earlier_milestone = item.noun == "milestone" and item.id != task.id
            shown = suites.shown_by_suite(session, item, suite_runs) if is_earlier_milestone and not is_final else None
            runs[item.id] = shown or suites.with_old_failures_excused(session, repo, item, ready.run(item))
            if item.kind == "suite":
                suite_runs.append(runs[item.id])
    return runs


def _may_change(session: Session, repo: Repo, task: Task) -> list[str]:
    """A task may change the tests that the plan lists under its Changes, and those that it added itself."""
    allowed = [path for item in own_items(session.engagement, task) for path in item.changes]
    attempts = [attempt for attempt in session.state.attempts.values() if attempt.task == task]  # In any wording.
    for attempt in attempts:
        if attempt.outcome == "accepted" and attempt.submitted and repo.has(attempt.submitted.commit):
            then = versions.files_of(repo, attempt.base)
            allowed += versions.files_of(repo, attempt.submitted.commit).keys() - then.keys()
    return allowed
