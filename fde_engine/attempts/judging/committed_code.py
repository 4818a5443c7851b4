"""Examining the passes of code that a person committed. Nothing is refused, but what is found stays on the record."""

import os
from collections import defaultdict
from typing import NamedTuple

from fde_engine.attempts.commands.command_run import CommandRun
from fde_engine.attempts.judging import old_code
from fde_engine.attempts.judging.changed_tests import ChangedTests
from fde_engine.attempts.judging.earlier_tests import EarlierTests
from fde_engine.attempts.judging.new_tests import try_on_old_code
from fde_engine.engagement.facts import TestsWeakened
from fde_engine.git import versions
from fde_engine.git.repo import Repo
from fde_engine.limits import OUTPUT_BYTES
from fde_engine.rules import evidence
from fde_engine.rules.rounds import must_fail_first
from fde_engine.secret_patterns import redact
from fde_engine.session.session import Session

Runs = dict[str, CommandRun]


class Weakened(NamedTuple):
    fact: TestsWeakened
    diff: str

    def recorded(self, session: Session) -> TestsWeakened:
        diff = session.journal.blobs.stage(self.diff.encode()) if self.diff else None
        return self.fact.model_copy(update={"diff": diff})


def examine(session: Session, repo: Repo, commit: str, runs: Runs) -> tuple[Runs, list[Weakened]]:
    """The runs, marked where they prove nothing, and each way in which the commit weakens earlier tests."""
    engagement, runs = session.engagement, dict(runs)
    by_old_code: defaultdict[str, Runs] = defaultdict(dict)
    on_old_code = {}
    for id, run in runs.items():
        item = engagement.by_id[id]
        last_pass = evidence.last_pass(engagement, item)
        if not run.result.passed or (last_pass and last_pass.tree == run.result.tree):
            continue
        old = _code_before(session, repo, commit, id)
        if item.noun == "milestone" and not evidence.has_ever_passed(engagement, id):
            bite = try_on_old_code(session, repo, item, run, old or commit)
            runs[id] = bite.applied_to(run, must_fail_first(engagement, item))
            on_old_code[id] = bite.on_old_code
        if old and runs[id].result.passed:
            by_old_code[old][id] = run
    found = [_weakened(session, repo, old, commit, passes, on_old_code) for old, passes in by_old_code.items()]
    return runs, [weakened for weakened in found if weakened]


def _code_before(session: Session, repo: Repo, commit: str, id: str) -> str | None:
    """Where the item last passed, or else where anything did in this round, or else the code from before the round."""
    return (
        old_code.last_passing(session, repo, commit, [id])
        or old_code.last_passing(session, repo, commit, list(session.state.results), session.state.round)
        or old_code.before_work(session, repo, commit)
    )


def _weakened(session: Session, repo: Repo, old: str, new: str, passes: Runs, on_old_code: Runs) -> Weakened | None:
    engagement = session.engagement
    allowed: list[str] = []
    if engagement.reached("build"):
        for milestone in engagement.items("M"):
            if milestone.changes and not _was_built_by(session, repo, milestone.id, old):
                allowed += milestone.changes
    own = [id for id in passes if not evidence.last_pass(engagement, engagement.by_id[id])]
    change = ChangedTests(engagement, repo, old, new, allowed)
    weakenings = EarlierTests(session, change, passes, own).weakenings(on_old_code)
    files = sorted({file for weakening in weakenings for file in weakening.files})
    if not weakenings or _was_told(session, repo, old, new, files):
        return None
    diff = versions.diff(repo, old, new, files) or versions.diff(repo, old, new, [])
    fact = TestsWeakened(commit=new, files=tuple(files), reasons=tuple(weakening.reason for weakening in weakenings))
    return Weakened(fact, redact(diff[:OUTPUT_BYTES], os.environ))


def _was_told(session: Session, repo: Repo, old: str, new: str, files: list[str]) -> bool:
    """Whether a warning since `old` covers these files as they are now. Each item meets a weakening by itself."""
    now = versions.files_of(repo, new)
    for entry in session.state.weakenings:
        told = entry.fact
        if repo.has(told.commit) and not repo.contains(old, told.commit) and set(files) <= set(told.files):
            changed_since = versions.differing(versions.files_of(repo, told.commit), now)
            if told.commit == new or (files and changed_since.isdisjoint(files)):
                return True
    return False


def _was_built_by(session: Session, repo: Repo, milestone: str, commit: str) -> bool:
    built = evidence.built_commit(session.engagement, milestone)
    return built is not None and repo.contains(commit, built)
