"""An attempt while this process has it in hand: what it shows to other processes, and how it is stopped."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from fde_engine.attempts.listener import Listener
from fde_engine.attempts.live_output import LiveTranscript
from fde_engine.engagement.facts import Usage
from fde_engine.engagement.state import Attempt
from fde_engine.machine.live_folder import LiveFolder, LiveState
from fde_engine.session.session import Session


class Stopped(BaseException):
    """Unwinds a worker or a command as Ctrl-C does, which ends all that it started. No worker may catch it."""


class LiveAttempt:
    """Work that is no attempt, such as `verify` or a review, gets one with no folder, which shows nothing."""

    def __init__(self, folder: LiveFolder | None, state: LiveState) -> None:
        self.folder = folder
        self.state = state
        self.transcribe: Callable[[bytes], None] = lambda chunk: None
        self.must_stop: Callable[[], bool] = lambda: False
        self.heard = 0  # How many of the task's steerings the worker knew, if it learnt of some after the start.
        self.interruption: KeyboardInterrupt | None = None  # Put off until the work so far has been stored.

    def show(self, **changes: Any) -> None:
        state = self.state._replace(**changes)
        if self.folder and state != self.state:
            self.folder.write(state)
        self.state = state

    def count(self, usage: Usage) -> None:
        self.show(usage=usage)

    def stop_if_asked(self) -> None:
        if self.must_stop():
            raise Stopped


# Commands run many calls below the attempt, in sessions of their own. Each attempt has a thread to itself.
_IN_HAND: ContextVar[LiveAttempt | None] = ContextVar("attempt", default=None)


def in_hand() -> LiveAttempt:
    return _IN_HAND.get() or LiveAttempt(None, LiveState("", "", 0))


@contextmanager
def live_attempt(session: Session, attempt: Attempt, listener: Listener | None) -> Iterator[LiveAttempt]:
    folder = LiveFolder.of(session.memory, attempt.id)
    live = LiveAttempt(folder, LiveState(attempt.id, attempt.task.id, time.time(), base=attempt.started.base or ""))
    with folder.held(), folder.transcript.open("ab", buffering=0) as file:
        folder.write(live.state)
        live.transcribe = LiveTranscript(session.engagement, session.journal.erasers, file)
        if listener:
            live.must_stop = lambda: listener.must_stop(session, attempt, live.heard)
        token = _IN_HAND.set(live)
        try:
            yield live
        finally:
            _IN_HAND.reset(token)
            live.show(worktree="", document="")  # They are gone, and another task may get their place.
    if live.interruption:
        raise live.interruption
