"""Deciding which of the runs in a command's output are news, given what the hooks have logged.

A hook knows more than the output does. A summary in the output may be that of a run which it has logged, or one that a
test has printed, or that of a run in which no hook was loaded. Only the last kind counts.
"""

from collections import Counter

from fde_engine.runners.hook_setup import may_run_unhooked
from fde_engine.runners.report import Outcome
from fde_engine.runners.run import Run


def unhooked_runs(shown: list[Run], hooked: list[Run], shell_text: str) -> list[Run]:
    hooked_runners = {run.runner for run in hooked if not run.is_inner}
    runners_that_failed = {run.runner for run in hooked if not run.is_inner and run.counts["failed"]}
    may_be_unhooked = {runner for runner in {run.runner for run in shown} if may_run_unhooked(runner, shell_text)}
    expected = _expected_summaries([run for run in hooked if not run.is_inner])
    expected_inside = [(run.runner, run.counts) for run in hooked if run.is_inner]
    precedes_hooked_summary = False
    unhooked = []
    for run in reversed(shown):
        if (run.runner, run.counts) in expected:
            expected.remove((run.runner, run.counts))
            is_news = False
        elif (run.runner, run.counts) in expected_inside and run is not shown[-1]:
            # The last summary cannot be a test's doing, since that of the test's own run would follow it.
            expected_inside.remove((run.runner, run.counts))
            is_news = False
        elif run.runner in may_be_unhooked:
            is_news = True
        elif precedes_hooked_summary:
            is_news = False
        elif run.runner in hooked_runners:
            # A runner and its hook count some things differently, but they agree on whether anything failed.
            is_news = run.counts["failed"] > 0 and run.runner not in runners_that_failed
        else:
            is_news = True
        if is_news:
            unhooked.append(run)
        if run.runner in hooked_runners:
            precedes_hooked_summary = True
    return unhooked[::-1]


def _expected_summaries(hooked: list[Run]) -> list[tuple[str, Counter[Outcome]]]:
    """`node --test` logs an empty run and then one for each file, but it prints a single summary."""
    summaries = []
    node_total: Counter[Outcome] | None = None
    for run in hooked:
        counts = run.counts
        if run.runner != "node":
            summaries.append((run.runner, counts))
        elif counts and node_total is not None:
            node_total.update(counts)
        else:
            node_total = counts
            summaries.append((run.runner, node_total))
    return summaries
