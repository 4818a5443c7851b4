"""Hearing, while work goes on, that a task has been steered. One listener serves all the attempts of a run."""

import threading
import time
from contextlib import suppress

from fde_engine.engagement.facts import QuestionAnswered, RetriesGranted, TaskSteered
from fde_engine.engagement.state import Attempt, State
from fde_engine.errors import FdeError
from fde_engine.machine.live_folder import last_nudge
from fde_engine.rules import steering
from fde_engine.session.session import Session
from fde_engine.store.protocol import Listing


class Listener:
    def __init__(self) -> None:
        self.is_interrupted = False  # The whole run is to stop.
        self._state = State()
        self._listing: Listing | None = None
        self._nudge = ""
        self._looked = time.monotonic()
        self._looking = threading.Lock()

    def must_stop(self, session: Session, attempt: Attempt, heard: int) -> bool:
        return self.is_interrupted or bool(steering.unheard(self._newest(session), attempt, heard))

    def has_news(self, session: Session) -> bool:
        """Whether a person has done something, since the session was read, that may let a task go out."""
        return _words_of_people(self._newest(session)) > _words_of_people(session.state)

    def _newest(self, session: Session) -> State:
        """A poll is one listing, and the journal is read only if that has changed."""
        nudge = last_nudge(session.memory)
        is_nudged = nudge != self._nudge
        is_due = time.monotonic() - self._looked >= session.context.poll_seconds
        if (is_nudged or is_due) and self._looking.acquire(blocking=False):
            try:
                with suppress(FdeError):  # A store that is out of reach is no reason to stop a worker.
                    listing = session.journal.listing()
                    if is_nudged or listing != self._listing:
                        self._state, self._listing = Session(session.context, session.slug).state, listing
                self._nudge, self._looked = nudge, time.monotonic()
            finally:
                self._looking.release()
        return self._state


def _words_of_people(state: State) -> int:
    return sum(isinstance(entry.fact, TaskSteered | RetriesGranted | QuestionAnswered) for entry in state.entries)
