"""The facts of approvals, moves and the requests that begin rounds."""

from typing import Literal

from fde_engine.engagement.facts.base import (
    BaseFact,
    Commit,
    Gate,
    How,
    Later,
)
from fde_engine.phases import Phase, before
from fde_engine.text import one_line


class Approved(BaseFact):
    kind: Literal["approved"] = "approved"
    gate: Gate
    by: str
    how: How
    covers: dict[str, str]
    note: str = ""
    link: Later[str] = ""  # The id of the link that it came through.

    @property
    def requires(self) -> tuple[str, ...]:
        return ("link-rulings",) if self.how == "link" else ()


class Rejected(BaseFact):
    kind: Literal["rejected"] = "rejected"
    gate: Gate
    by: str
    reason: str
    covers: dict[str, str]
    link: Later[str] = ""  # The id of the link that it came through.


class PhaseEntered(BaseFact):
    """A move. It leaves one visit, or several when it settles moves that disagreed."""

    kind: Literal["phase-entered"] = "phase-entered"
    leaves: tuple[str, ...]
    source: Phase
    phase: Phase
    reason: str = ""
    stopped: bool = False
    ungated: bool = False
    at: str = ""  # Set when the move was made outside, earlier than its import.
    waiver: str = ""
    waived_by: str = ""
    waived: dict[str, str] = {}  # Blocker key to message.
    failures: tuple[str, ...] = ()
    verified: dict[str, str] = {}  # What the verification's approval had to cover.
    tree: str = ""
    commit: Later[Commit | None] = None  # On entering the prototype or a round, the code from before its work.
    round: Later[int] = 0  # Set on the move that begins a round, to the number of its request.
    request_key: Later[str] = ""  # On that move, the key of its request.
    left_out: Later[dict[str, str]] = {}  # On that move, the hash of each item that earlier rounds ended without.

    @property
    def is_back(self) -> bool:
        """A new round returns to the plan too, but undoes nothing."""
        return before(self.phase, self.source) and not self.round

    @property
    def furthest(self) -> Phase:
        """How far the work had got. A stop enters the retro without reaching the phases between."""
        return self.source if self.stopped else self.phase

    @property
    def requires(self) -> tuple[str, ...]:
        if self.round:
            return ("rounds",)
        return ("waiver-keys",) if self.waived else ()


class Requested(BaseFact):
    """A change that was asked for, or a bug that was reported. Each is given a round of its own, in turn."""

    kind: Literal["requested"] = "requested"
    number: int  # Of two that took the same number, the fold moves one on.
    key: Later[str] = ""  # Random. Other facts name it by this, since its number can change.
    text: str
    by: str = ""
    sources: tuple[str, ...] = ()  # The originals that came with it.
    accept: str = ""  # The command that shows it to be done, if the one who asked gave one.
    upkeep: bool = False
    link: Later[str] = ""  # The id of the link that it came through. Its round then waits for the engineer's word.

    @property
    def id(self) -> str:
        return f"R{self.number}"

    @property
    def title(self) -> str:
        """Its first line, short enough for a heading."""
        line = one_line(self.text.strip().partition("\n")[0])
        return line if len(line) <= 80 else f"{line[:80].rsplit(' ', 1)[0]}…"

    @property
    def requires(self) -> tuple[str, ...]:
        return ("rounds",)


class RequestWithdrawn(BaseFact):
    kind: Literal["request-withdrawn"] = "request-withdrawn"
    request: str
    request_key: Later[str] = ""
    reason: str = ""

    @property
    def requires(self) -> tuple[str, ...]:
        return ("rounds",)
