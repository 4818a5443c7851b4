"""The attempts that the journal holds open, and what this machine knows of each."""

from typing import Literal, NamedTuple

from fde_engine.engagement.state import Attempt
from fde_engine.machine.live_folder import LiveFolder, LiveState, is_running
from fde_engine.session.session import Session

# Dead: its process on this machine has ended. Elsewhere: another machine began it, and only that one can tell.
Liveness = Literal["live", "dead", "delegated", "elsewhere"]


class UnderWay(NamedTuple):
    attempt: Attempt
    liveness: Liveness
    folder: LiveFolder
    state: LiveState | None  # None unless this machine has had it in hand.


def under_way(session: Session) -> list[UnderWay]:
    """This asks nothing of the store, so it can be called again and again on one session."""
    found = []
    for attempt in session.state.open_attempts:
        folder = LiveFolder.of(session.memory, attempt.id)
        state = folder.state()
        found.append(UnderWay(attempt, _liveness(session, attempt, folder, state), folder, state))
    return found


def _liveness(session: Session, attempt: Attempt, folder: LiveFolder, state: LiveState | None) -> Liveness:
    if folder.is_live:
        return "live"
    if attempt.is_delegated:
        return "delegated"
    if is_running(session.memory):  # A run takes up or ends every open attempt, so this one is about to begin or end.
        return "live"
    is_from_here = state or (attempt.submitted and session.repo and session.repo.has(attempt.submitted.commit))
    return "dead" if is_from_here else "elsewhere"
