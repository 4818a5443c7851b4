"""The views of one task. Each is read again and again in a thread, and gives None until it has something new."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal, NamedTuple

from fde_engine.actions.log import attempt_transcript
from fde_engine.console import task_texts
from fde_engine.console.following import Snapshot
from fde_engine.console.pager import LEFT_OUT, Line, diff_style, lines_of
from fde_engine.console.work_diff import work_diff
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.machine.live_folder import LiveFolder
from fde_engine.session.session import Session

_MOST_BYTES = 16 << 20  # Of a live transcript that is opened late, this much of the end is read.


class Update(NamedTuple):
    lines: list[Line]
    # Replacing keeps the reader's place. The other two follow the end, and a restart drops what was there.
    how: Literal["replace", "restart", "append"] = "replace"


class View(ABC):
    seconds = 2.0

    def __init__(self, latest: Callable[[], Snapshot], task: Task) -> None:
        self._latest = latest
        self._task = task
        self._source: object = None  # What the lines on the screen were made from.

    @abstractmethod
    def read(self) -> Update | None: ...

    def _attempts(self, session: Session) -> list[Attempt]:
        return [attempt for attempt in session.state.attempts.values() if attempt.task == self._task]


class Transcript(View):
    """The latest attempt's, from this machine while it runs and from the store afterwards."""

    seconds = 0.1
    _offset = 0

    def read(self) -> Update | None:
        session = self._latest().session
        attempts = self._attempts(session)
        if not attempts:
            return self._once("none", lambda: lines_of("No worker has had this task.", "dim"))
        attempt, redactions = attempts[-1], session.journal.redactions
        folder = LiveFolder.of(session.memory, attempt.id)
        source = ("live", attempt.id, redactions)
        if not attempt.ended and folder.transcript.exists():
            return self._read_live(folder, source)
        if not attempt.ended and self._source == source:  # It has just ended, and the snapshot will soon say so.
            return None
        return self._once((attempt.id, attempt.outcome, attempt.transcript), lambda: _stored(session, attempt))

    def _read_live(self, folder: LiveFolder, source: object) -> Update | None:
        if source == self._source:
            text, self._offset = folder.read(self._offset)
            return Update(lines_of(text), "append") if text else None
        start = max(0, folder.transcript.stat().st_size - _MOST_BYTES)
        text, self._offset = folder.read(start, _MOST_BYTES)
        self._source = source
        if start:
            return Update([LEFT_OUT, *lines_of(text.partition("\n")[2])], "restart")
        return Update(lines_of(text), "restart")

    def _once(self, source: object, make: Callable[[], list[Line]]) -> Update | None:
        if source == self._source:
            return None
        self._source = source  # After an error the store is not asked again at this pace.
        return Update(make(), "restart")


class Diff(View):
    def read(self) -> Update | None:
        session = self._latest().session
        attempts = self._attempts(session)
        attempt = attempts[-1] if attempts else None
        live = LiveFolder.of(session.memory, attempt.id).state() if attempt else None
        is_changing = bool(live and (live.worktree or live.document))
        if session is self._source and not is_changing:
            return None
        self._source = None if is_changing else session
        return Update(lines_of(work_diff(session, attempt, live), diff_style))


class Recorded(View):
    """A view of what the journal holds, which changes only with the snapshot."""

    def read(self) -> Update | None:
        snapshot = self._latest()
        if snapshot is self._source:
            return None
        self._source = snapshot
        return Update(self.lines(snapshot))

    @abstractmethod
    def lines(self, snapshot: Snapshot) -> list[Line]: ...


class Tests(Recorded):
    def lines(self, snapshot: Snapshot) -> list[Line]:
        return task_texts.results(snapshot.session, self._task)


class Details(Recorded):
    def lines(self, snapshot: Snapshot) -> list[Line]:
        return task_texts.details(snapshot, self._task, self._attempts(snapshot.session))


VIEWS: dict[str, type[View]] = {view.__name__: view for view in (Transcript, Diff, Tests, Details)}


def _stored(session: Session, attempt: Attempt) -> list[Line]:
    lines = lines_of(attempt_transcript(session, attempt.id)) if attempt.transcript else []
    if attempt.ended:
        return lines + lines_of(f"The attempt ended: {attempt.outcome}. {attempt.ended.detail}".strip(), "bold")
    if attempt.is_delegated or attempt.actor != session.context.settings.agent:
        return lines or lines_of(f"{attempt.agent} has this task. Its transcript comes with the work.", "dim")
    return lines or lines_of("This machine has no transcript of the attempt yet.", "dim")
