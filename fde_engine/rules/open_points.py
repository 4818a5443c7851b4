"""What the work leaves unfinished, unproven or out, in sentences for the client. The pack and the pages share them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fde_engine.documents.catalog import THROW_AWAY
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Delivered
from fde_engine.rules import approvals, caveats, deliveries, evidence, guesses, waivers
from fde_engine.rules.asks import NAMES
from fde_engine.rules.deliveries import Delivery
from fde_engine.rules.rechecks import items_to_recheck, rechecks
from fde_engine.rules.round_records import round_of
from fde_engine.text import listed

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
    say, delivered = _Sentences(engagement, with_ids=True), delivery.entry.fact
    unproven = [*say.unproven_code(delivered), *say.unproven_items(), *_runbook(delivery)]
    throw_away = [f"Throw-away code from {THROW_AWAY}/: {listed(delivered.left_out)}."] if delivered.left_out else []
    return OpenPoints(list(say.unfinished(delivery.entry.round)), unproven, [*lacking, *throw_away, *say.left_out()])


def in_plain_words(engagement: Engagement) -> OpenPoints:
    """The points as they stand at any phase, with titles in place of ids, and with no commits, files or tests named."""
    say, delivery = _Sentences(engagement, with_ids=False), deliveries.latest(engagement.state)
    unproven = list(say.unproven_items())
    if delivery:
        unproven += [*say.unproven_code(delivery.entry.fact), *_runbook(delivery)]
    unfinished = say.unbuilt(engagement.state.round) if engagement.phase == "retro" else ()
    return OpenPoints(list(unfinished), unproven, list(say.left_out()))


def not_rechecked(engagement: Engagement, delivered: Delivered) -> list[str]:
    """The items that passed with the throw-away files, and have not been run on the code as it is delivered."""
    if not delivered.left_out:
        return []
    return [item.id for item, result in rechecks(engagement, delivered.tree).items() if result is None]


def _runbook(delivery: Delivery) -> Iterator[str]:
    if delivery.runbook != "tested":
        yield _RUNBOOK_GAPS[delivery.runbook]


class _Sentences:
    def __init__(self, engagement: Engagement, with_ids: bool) -> None:
        self.engagement = engagement
        self.with_ids = with_ids

    def name(self, item: Item) -> str:
        return f"{item.id} ({item.title})" if self.with_ids else f"“{item.title}”"

    def names(self, ids: Sequence[str]) -> str:
        return ", ".join(id if self.with_ids else self.name(self.engagement.by_id[id]) for id in ids)

    def status(self, one: evidence.Standing) -> str:
        return one.describe() if self.with_ids else evidence.STATUS_WORDS[one.status]

    def among(self, names: Sequence[str]) -> str:
        """The end of a sentence that speaks of files or tests."""
        return f": {listed(names)}." if self.with_ids else "."

    def unfinished(self, round: int) -> Iterator[str]:
        engagement, state = self.engagement, self.engagement.state
        if state.visit.stopped:
            yield f"The work was stopped in the {state.visit.source} phase: {state.visit.reason}"
        yield from self.unbuilt(round)
        if engagement.request and state.round > round and not state.visit.stopped:
            yield f"{self.name(engagement.request)} is for the next delivery."
        for request in state.queue:
            yield f"{self.name(engagement.by_id[request.id])} has not been started."

    def unbuilt(self, round: int) -> Iterator[str]:
        for one in evidence.milestones(self.engagement):
            if one.status != "passed" and round_of(self.engagement, one.item) <= round:
                how = "is not built" if one.status == "pending" else self.status(one)
                yield f"{self.name(one.item)} {how}."

    def unproven_code(self, delivered: Delivered) -> Iterator[str]:
        engagement = self.engagement
        if ids := not_rechecked(engagement, delivered):
            yield (
                f"The evidence does not hold for the delivered code. {self.names(ids)} passed before the throw-away "
                "files were taken out, and were not run again without them."
            )
        if delivered.kept:
            why = "Throw-away files are still in the code, because a command fails without them"
            yield why + self.among(delivered.kept)
        if delivered.left_out:
            again = items_to_recheck(engagement)
            checks = evidence.checks(engagement)
            passed = [one for one in checks if one.status == "passed" and not one.only_on_prototype]
            if ids := [one.item.id for one in passed if one.item not in again]:
                yield f"{self.names(ids)}: passed only on the code that still had its throw-away files."

    def unproven_items(self) -> Iterator[str]:
        engagement, checks = self.engagement, evidence.checks(self.engagement)
        standings = checks + evidence.milestones(engagement)
        for one in checks:
            if one.status != "passed":
                yield f"The check {self.name(one.item)} {self.status(one)}."
        for one in standings:
            yield from self._caveats(one)
        for one in standings:
            if one.status == "passed" and one.result and one.result.fact.attested_by:
                yield f"{self.name(one.item)} rests on the word of {one.result.fact.attested_by}."
        tested = {id for one in checks if one.status == "passed" for id in one.item.tests}
        for assumption in engagement.items("A"):
            if engagement.verdict(assumption.id) in (None, "parked") and assumption.id not in tested:
                yield f"The assumption {self.name(assumption)} has not been shown to hold."
        for guess in guesses.guesses(engagement):
            if guess.verdict == "killed":
                yield f"You told us that this guess is wrong, and we have yet to correct it: {guess.text}"
            elif guess.verdict != "validated":
                yield f"This is our guess, and you have not confirmed it: {guess.text}"
        for weakening in engagement.state.weakenings:
            change = f"Commit {weakening.fact.commit[:10]}" if self.with_ids else "One change to the code"
            yield f"{change} passes only because earlier tests changed."
        yield from self._waivers()
        yield from self._lapses()

    def _caveats(self, one: evidence.Standing) -> Iterator[str]:
        named = self.name(one.item)
        for caveat in caveats.caveats(self.engagement, one):
            if caveat == caveats.ON_PROTOTYPE:
                yield f"{named} passed on earlier code, and was not run again on this."
            elif caveat == caveats.KNOWN_FAILURES and (old := caveats.failed_before_work(self.engagement, one)):
                yield f"{named} passed, but for tests that failed before the work began{self.among(old)}"
            elif caveat == caveats.UNSTEADY:
                yield f"{named} passed, but is unsteady: it has also failed on the same code."
            elif caveat.is_doubt or caveat == caveats.SKIPPED_TESTS:
                yield f"{named} passed, but {caveat.words}."

    def _waivers(self) -> Iterator[str]:
        for waiver in self.engagement.state.waivers:
            fact = waiver.fact
            for key, message in fact.waived.items():
                item = self.engagement.by_id.get(waivers.item_of(key))
                if self.with_ids:
                    yield f"Waived by {fact.waived_by} ({fact.waiver}): {message}"
                else:
                    what = f"without settling {self.name(item)}." if item else f"in spite of this: {message}"
                    yield f"{fact.waived_by} chose to go on {what} The reason: {fact.waiver}"

    def _lapses(self) -> list[str]:
        if self.with_ids:
            return approvals.lapses(self.engagement)
        if self.engagement.phase != "retro":  # Until then the approval is asked for again.
            return []
        stale = [found for found in approvals.approvals(self.engagement) if found.status == "stale"]
        return [f"The approval of the {NAMES[found.gate]} was for an earlier version." for found in stale]

    def left_out(self) -> Iterator[str]:
        for need in self.engagement.items("N"):
            if need.deferred:
                yield f"{self.name(need)} was deferred: {need.deferred}"
        for gap in self.engagement.items("X"):
            yield f"{self.name(gap)} is worked around: {gap.workaround}"
