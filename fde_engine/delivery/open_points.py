"""What a delivery leaves unfinished, unproven or out, in sentences for the client."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fde_engine.attempts.command_run import listed
from fde_engine.delivery.recheck import items_to_recheck, rechecks
from fde_engine.documents.catalog import THROW_AWAY
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Delivered
from fde_engine.rules import approvals, caveats, evidence, guesses
from fde_engine.rules.deliveries import Delivery
from fde_engine.rules.round_records import round_of

_RUNBOOK_GAPS = {
    "missing": "There is no runbook, so installing, starting, backing up and undoing are neither described nor tested.",
    "untested": "The runbook is not tested: its commands have not been followed on this code.",
    "failed": "The runbook is not tested: a step failed when it was followed.",
    "partly followed": "The runbook is not tested: some of its steps could not be run.",
}


class OpenPoints(NamedTuple):
    unfinished: list[str]
    unproven: list[str]
    left_out: list[str]


def open_points(engagement: Engagement, delivery: Delivery, lacking: Sequence[str]) -> OpenPoints:
    """`lacking` says what the .zip could not hold."""
    unproven = [*_unproven_code(engagement, delivery.entry.fact), *_unproven_items(engagement), *_runbook(delivery)]
    return OpenPoints(
        list(_unfinished(engagement, delivery.entry.round)),
        unproven,
        [*lacking, *_left_out(engagement, delivery.entry.fact)],
    )


def not_rechecked(engagement: Engagement, delivered: Delivered) -> list[str]:
    """The items that passed with the throw-away files, and have not been run on the code as it is delivered."""
    if not delivered.left_out:
        return []
    return [item.id for item, result in rechecks(engagement, delivered.tree).items() if result is None]


def _unfinished(engagement: Engagement, round: int) -> Iterator[str]:
    state = engagement.state
    if state.visit.stopped:
        yield f"The work was stopped in the {state.visit.source} phase: {state.visit.reason}"
    for one in evidence.milestones(engagement):
        if one.status != "passed" and round_of(engagement, one.item) <= round:
            how = "is not built" if one.status == "pending" else one.describe()
            yield f"{one.item.id} ({one.item.title}) {how}."
    if engagement.request and state.round > round and not state.visit.stopped:
        yield f"{engagement.request.id} ({engagement.request.title}) is for the next delivery."
    for request in state.queue:
        yield f"{request.id} ({request.title}) has not been started."


def _unproven_code(engagement: Engagement, delivered: Delivered) -> Iterator[str]:
    if ids := not_rechecked(engagement, delivered):
        yield (
            f"The evidence does not hold for the delivered code. {', '.join(ids)} passed before the throw-away files "
            "were taken out, and were not run again without them."
        )
    if delivered.kept:
        yield f"Throw-away files are still in the code, because a command fails without them: {listed(delivered.kept)}."
    if delivered.left_out:
        again = items_to_recheck(engagement)
        passed = [one for one in evidence.checks(engagement) if one.status == "passed" and not one.only_on_prototype]
        if ids := [one.item.id for one in passed if one.item not in again]:
            yield f"{', '.join(ids)}: passed only on the code that still had its throw-away files."


def _unproven_items(engagement: Engagement) -> Iterator[str]:
    state, checks = engagement.state, evidence.checks(engagement)
    standings = checks + evidence.milestones(engagement)
    for one in checks:
        if one.status != "passed":
            yield f"The check {one.item.id} ({one.item.title}) {one.describe()}."
    for one in standings:
        named = f"{one.item.id} ({one.item.title})"
        for caveat in caveats.caveats(engagement, one):
            if caveat == caveats.ON_PROTOTYPE:
                yield f"{named} passed on earlier code, and was not run again on this."
            elif caveat == caveats.KNOWN_FAILURES and (old := caveats.failed_before_work(engagement, one)):
                yield f"{named} passed, but for tests that failed before the work began: {listed(old)}."
            elif caveat.is_doubt or caveat == caveats.SKIPPED_TESTS:
                yield f"{named} passed, but {caveat.words}."
    for one in standings:
        if one.status == "passed" and one.result and one.result.fact.attested_by:
            yield f"{one.item.id} ({one.item.title}) rests on the word of {one.result.fact.attested_by}."
    tested = {id for one in checks if one.status == "passed" for id in one.item.tests}
    for assumption in engagement.items("A"):
        if engagement.verdict(assumption.id) in (None, "parked") and assumption.id not in tested:
            yield f"The assumption {assumption.id} ({assumption.title}) was never tested."
    for guess in guesses.guesses(engagement):
        if guess.verdict != "validated":
            yield f"This is our guess, and you have not confirmed it: {guess.text}"
    for weakening in state.weakenings:
        yield f"Commit {weakening.fact.commit[:10]} passes only because earlier tests changed."
    for waiver in state.waivers:
        for message in waiver.fact.waived.values():
            yield f"Waived by {waiver.fact.waived_by} ({waiver.fact.waiver}): {message}"
    yield from approvals.lapses(engagement)


def _runbook(delivery: Delivery) -> Iterator[str]:
    if delivery.runbook != "tested":
        yield _RUNBOOK_GAPS[delivery.runbook]


def _left_out(engagement: Engagement, delivered: Delivered) -> Iterator[str]:
    if delivered.left_out:
        yield f"Throw-away code from {THROW_AWAY}/: {listed(delivered.left_out)}."
    for need in engagement.items("N"):
        if need.deferred:
            yield f"{need.id} ({need.title}) was deferred: {need.deferred}"
    for gap in engagement.items("X"):
        yield f"{gap.id} ({gap.title}) is worked around: {gap.workaround}"
