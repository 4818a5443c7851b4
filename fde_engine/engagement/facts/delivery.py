"""The facts of what was delivered, and of what the client made of it."""

from typing import Literal

from fde_engine.engagement.facts.base import (
    BaseFact,
    Blob,
    Commit,
    How,
    Later,
    StepOutcome,
    Value,
)


class DeliveryFact(BaseFact):
    """Format 1 has no deliveries. No gate rests on one, so a reader that does not know them may pass over them."""

    @property
    def format(self) -> int:
        return 2


class Delivered(DeliveryFact):
    """A pack was written. Its .zip can be made again from the saved code and `bundle`."""

    kind: Literal["delivered"] = "delivered"
    commit: Commit
    tree: str
    head: Commit  # The integration head that it was made from. The two differ if files were left out.
    round: int = 1  # The round whose work it is, which may be over.
    bundle: Blob | None = None  # What `commit` adds to the saved code.
    runbook: Blob | None = None
    left_out: tuple[str, ...] = ()  # Throw-away files.
    kept: tuple[str, ...] = ()  # Throw-away files that stayed in, because a command fails without them.
    unfinished: tuple[str, ...] = ()  # The ids of the milestones that had not passed on that code.


class Rechecked(DeliveryFact):
    """A result on the code less its throw-away files. It speaks for a delivery, and changes no item's standing."""

    kind: Literal["rechecked"] = "rechecked"
    item: str
    item_hash: str
    tree: str
    passed: bool
    summary: str
    output: Blob | None = None


class StepFollowed(Value):
    """What came of one step of a runbook."""

    section: str
    line: int
    command: str
    outcome: StepOutcome
    note: str = ""


class RunbookFollowed(DeliveryFact):
    """The engine followed one version of the runbook, from the .zip of one commit."""

    kind: Literal["runbook-followed"] = "runbook-followed"
    blob: Blob
    commit: Commit
    steps: tuple[StepFollowed, ...]
    output: Blob | None = None


class DeliveryPushed(DeliveryFact):
    kind: Literal["delivery-pushed"] = "delivery-pushed"
    commit: Commit
    remote: str
    branch: str
    request: str = ""  # The address of the pull request.


class DeliveryRuled(DeliveryFact):
    """The client accepted or rejected the delivery of this very commit."""

    kind: Literal["delivery-ruled"] = "delivery-ruled"
    commit: Commit
    accepted: bool
    by: str
    how: How
    note: str = ""  # For a rejection, the reason.
    link: Later[str] = ""  # The id of the link that it came through.
