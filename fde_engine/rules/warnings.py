"""What a reader must be told although it may block nothing: failures and warnings."""

from fde_engine.documents.catalog import AUTHORED
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import TestsWeakened
from fde_engine.remedies import Action, Notice, Remedy
from fde_engine.rules import approvals, evidence, guesses, rounds, test_results
from fde_engine.rules.lessons import quoting_fault
from fde_engine.rules.platform import platform_warnings
from fde_engine.rules.repo_suites import suites_left_out
from fde_engine.rules.retries import failed_attempts, last_failure
from fde_engine.rules.tasks import all_tasks, unproven_items
from fde_engine.runners.commands import cannot_fail, masks

OFFLINE = "The store is unreachable. This comes from this machine's cache, and may be out of date."
VACUOUS = "passed before any work was done, so it may prove nothing"


def failed_items(engagement: Engagement) -> list[str]:
    found = []
    for standing in evidence.checks(engagement) + evidence.milestones(engagement):
        if standing.status == "failed" and standing.result:
            item, result = standing.item, standing.result.fact
            tail = f": {last_words(result.tail)}" if result.tail.strip() else ""
            found.append(f"{item.id} ({item.title}) failed, {test_results.describe(result)}{tail}")
    return found


def current_failures(engagement: Engagement) -> list[str]:
    """The checks, milestones and attempts that are failing now. Each line starts with the id."""
    found = failed_items(engagement)
    for task in all_tasks(engagement):
        attempt = last_failure(engagement, task)
        if attempt is None or attempt.ended is None:
            continue
        if task.is_code and not unproven_items(engagement, task):
            continue  # The code has since been written by hand.
        cause = attempt.ended.detail.strip().split("\n")[0]
        found.append(f"{task}: {len(failed_attempts(engagement, task))} failed attempt(s). The last: {cause}")
    return found


def all_warnings(engagement: Engagement) -> list[Notice]:
    state, found = engagement.state, []
    if engagement.local.offline:
        found.append(Notice(OFFLINE))
    for milestone in evidence.milestones(engagement):
        if milestone.flagged:
            found.append(Notice(f"The Accept command of {milestone.item.id} {VACUOUS}."))
    for standing in evidence.checks(engagement) + evidence.milestones(engagement):
        if standing.failures_before:
            found.append(Notice(f"{standing.item.id} ({standing.item.title}) {standing.describe()}."))
    found += [weakening_warning(engagement, entry.fact) for entry in state.weakenings]
    for guess in guesses.guesses(engagement):
        if guess.verdict == "parked" or (not guess.verdict and engagement.reached(engagement.first_code_phase)):
            found.append(Notice(f'The client has not confirmed the guess {guess.id}: "{guess.text}"'))
    if state.lost:
        found.append(Notice(f"{len(state.lost)} part(s) of the journal were lost, and the work went on without them."))
    if engagement.reached("architecture"):
        unsettled = [item for item in engagement.items("A") if not engagement.is_settled(item)]
        found += [Notice(f"{item.id} ({item.title}) has no verdict for its present wording.") for item in unsettled]
    if engagement.phase == "retro":  # Until then a stale approval is a blocker.
        found += map(Notice, approvals.lapses(engagement))
    if len(state.heads) > 1:
        remedy = Remedy("The next run merges it and verifies it again.", Action("continue", engagement.slug))
        found.append(Notice("Work accepted on two machines diverged.", remedy))
    if ungated := dict.fromkeys(visit.fact.phase for visit in state.history if visit.fact.ungated):
        found.append(Notice(f"Entered outside the engine, with no gate checked: {', '.join(ungated)}."))
    return found + quoted_lessons(engagement) + platform_warnings(engagement)


def quoted_lessons(engagement: Engagement) -> list[Notice]:
    """A worker's document is refused for this. What a person writes is theirs to decide."""
    found = []
    for name in ("architecture", "plan"):
        if fault := quoting_fault(engagement, AUTHORED[name].path, engagement.texts[name]):
            found.append(Notice(fault))
    return found


def weakening_warning(engagement: Engagement, fact: TestsWeakened) -> Notice:
    message = f"Commit {fact.commit[:10]} passes only because earlier tests changed. {' '.join(fact.reasons)}"
    return Notice(message, Remedy("The build log and the verification record hold the diff."))


def plan_warnings(engagement: Engagement) -> list[Notice]:
    """What whoever approves the plan should know about its commands."""
    found = []
    for item in engagement.items("VM"):
        if item.command and cannot_fail(item.command):
            found.append(Notice(f"The command of {item.id} cannot fail, so it can show nothing."))
        elif hiding := masks(item.command):
            message = f"The command of {item.id} has {' and '.join(hiding)}, which can hide a failure."
            found.append(Notice(message, Remedy("The engine still sees a failed test, but no other failure.")))
    earlier = rounds.at_start(engagement, "plan").items("VM") if engagement.request else []
    if dropped := [item.id for item in earlier if item.id not in engagement.by_id]:
        found.append(
            Notice(f"The plan no longer holds {', '.join(dropped)}, so that earlier work is not checked again.")
        )
    for milestone in rounds.milestones_for_request(engagement):
        if milestone.upkeep:
            found.append(Notice(f"{milestone.id} is marked as upkeep, so its command need not fail before the work."))
    for suite in suites_left_out(engagement):
        message = f"The repo has a test suite that the plan does not seem to run: `{suite.command}`."
        advice = "Work that breaks those tests could be accepted. Add a check with '- Kind: suite' that runs them."
        found.append(Notice(message, Remedy(advice)))
    return found


def approval_warnings(engagement: Engagement, gate: str) -> list[Notice]:
    """What a person is told before they rule at a gate."""
    found = plan_warnings(engagement) if gate == "plan" else []
    return found + quoted_lessons(engagement) + platform_warnings(engagement)


def last_words(output: str, limit: int = 200) -> str:
    """The end of some output on one line, which is where a failure usually says why."""
    text = " / ".join(line.strip() for line in output.strip().splitlines()[-3:] if line.strip())
    return text if len(text) <= limit else "..." + text[-limit:]
