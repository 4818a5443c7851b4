"""Where each delivery stands: whether the client accepted it, and whether its runbook was tested."""

from typing import Literal, NamedTuple

from fde_engine.engagement.facts import Delivered, DeliveryPushed, DeliveryRuled, RunbookFollowed
from fde_engine.engagement.state import Entry, State

Status = Literal["delivered", "accepted", "rejected"]
RunbookStatus = Literal["missing", "untested", "failed", "partly followed", "tested"]

RUNBOOK_WORDS: dict[RunbookStatus, str] = {
    "missing": "no runbook",
    "untested": "runbook not tested",
    "failed": "runbook failed",
    "partly followed": "runbook only partly followed",
    "tested": "runbook tested",
}


class Delivery(NamedTuple):
    entry: Entry[Delivered]
    ruling: Entry[DeliveryRuled] | None
    runbook_test: Entry[RunbookFollowed] | None
    push: Entry[DeliveryPushed] | None

    @property
    def commit(self) -> str:
        return self.entry.fact.commit

    @property
    def status(self) -> Status:
        if self.ruling is None:
            return "delivered"
        return "accepted" if self.ruling.fact.accepted else "rejected"

    @property
    def runbook(self) -> RunbookStatus:
        if self.entry.fact.runbook is None:
            return "missing"
        return status_of_test(self.runbook_test.fact) if self.runbook_test else "untested"

    def describe(self) -> str:
        """Such as "delivered 1f0c9a6be2, accepted by The owner, runbook tested"."""
        parts = [f"delivered {self.commit[:10]}"]
        if self.entry.fact.unfinished:
            parts.append(f"{' and '.join(self.entry.fact.unfinished)} unfinished")
        parts.append(f"{self.status} by {self.ruling.fact.by}" if self.ruling else "not yet accepted")
        return ", ".join([*parts, RUNBOOK_WORDS[self.runbook]])

    def as_json(self) -> dict[str, object]:
        return {
            "commit": self.commit,
            "at": self.entry.at,
            "status": self.status,
            "by": self.ruling.fact.by if self.ruling else None,
            "note": self.ruling.fact.note if self.ruling else "",
            "runbook": self.runbook,
            "unfinished": list(self.entry.fact.unfinished),
            "branch": self.push.fact.branch if self.push else None,
            "request": (self.push.fact.request or None) if self.push else None,
        }


def standing(state: State, entry: Entry[Delivered]) -> Delivery:
    """A ruling holds for one commit, and a test of the runbook for one commit and one text."""
    commit = entry.fact.commit
    test = runbook_test(state, entry.fact.runbook, commit)
    return Delivery(entry, state.delivery_rulings.get(commit), test, state.pushes.get(commit))


def deliveries(state: State) -> list[Delivery]:
    """Every delivery, oldest first."""
    return [standing(state, entry) for entry in state.deliveries]


def latest(state: State) -> Delivery | None:
    return standing(state, state.deliveries[-1]) if state.deliveries else None


def has_undelivered_code(state: State) -> bool:
    delivered = {entry.fact.head for entry in state.deliveries[-1:]}
    return any(head.tree and head.commit not in delivered for head in state.heads)


def round_to_deliver(state: State) -> int:
    """The last round that built anything. A request that waited may have begun the next one already."""
    first_passes = [
        next((entry.round for entry in results if entry.fact.passed), 1)
        for id, results in state.results.items()
        if id.startswith("M")
    ]
    return max(first_passes, default=1)


def awaits_acceptance(state: State) -> bool:
    delivery = latest(state)
    return delivery is not None and delivery.status == "delivered"


def open_rejection(state: State) -> DeliveryRuled | None:
    """The client's refusal of the last delivery, until a later request or delivery answers it."""
    delivery = latest(state)
    if delivery is None or delivery.ruling is None or delivery.ruling.fact.accepted:
        return None
    is_answered = state.round > delivery.entry.round or state.queue
    return None if is_answered else delivery.ruling.fact


def runbook_test(state: State, blob: str | None, commit: str) -> Entry[RunbookFollowed] | None:
    """The last time that this text was followed on this commit."""
    tests = (entry for entry in reversed(state.runbook_tests) if (entry.fact.blob, entry.fact.commit) == (blob, commit))
    return next(tests, None)


def status_of_test(test: RunbookFollowed) -> RunbookStatus:
    """A runbook is tested only if it has steps, and the engine saw every one of them pass."""
    outcomes = {step.outcome for step in test.steps}
    if "failed" in outcomes:
        return "failed"
    if "passed" not in outcomes:
        return "untested"
    return "partly followed" if "not run" in outcomes else "tested"


def describe_test(test: RunbookFollowed) -> str:
    passed = len([step for step in test.steps if step.outcome == "passed"])
    text = f"{passed} of {len(test.steps)} step(s) passed"
    for step in test.steps:
        if step.outcome == "failed":
            text += f", and the one on line {step.line} ({step.section}) failed"
    return text
