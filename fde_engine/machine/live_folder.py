"""What this machine shows of a run and its attempts while they go on. Reading it asks nothing of the store.

Whoever is at work holds a lock on a file. The system frees it however the process ends, which tells live from dead.
"""

import fcntl
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from fde_engine.engagement.facts import Usage
from fde_engine.files import write_atomically
from fde_engine.hashing import digest
from fde_engine.machine.memory import LIVE, TRANSCRIPT, Memory

FORMAT = 1

Stage = Literal["set-up", "worker", "trial"]


class LiveState(NamedTuple):
    """It holds none of the engagement's texts, so a redaction can leave it."""

    attempt: str
    task: str
    began: float  # Seconds since the epoch.
    stage: Stage = "set-up"
    item: str = ""  # The step, check or milestone whose command is running, if one is.
    base: str = ""  # The commit that code starts from.
    worktree: str = ""  # Where code is being written, while it is.
    before: str = ""  # The worktree's files as set-up left them, as a tree. What differs from it is the work.
    document: str = ""  # The file in which a document is being written, while it is.
    usage: Usage = Usage()

    @property
    def doing(self) -> str:
        if self.stage == "worker":
            return "the worker is at work"
        stage = "setting up" if self.stage == "set-up" else "being judged"
        return f"{stage}, running {self.item}" if self.item else stage


class LiveFolder:
    """The folder of one attempt. It goes when the attempt ends, so one that nobody holds is a dead run's."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.transcript = path / TRANSCRIPT  # Whole lines, redacted and free of control characters. It only grows.

    @classmethod
    def of(cls, memory: Memory, attempt: str) -> "LiveFolder":
        """The id is hashed, because it comes from the store and so may be no safe name."""
        return cls(_root(memory) / digest(attempt))

    @property
    def is_live(self) -> bool:
        return _is_held(self.path / "lock")

    def state(self) -> LiveState | None:
        try:
            stored = json.loads((self.path / "state.json").read_bytes())
            if stored.pop("format") != FORMAT:
                return None
            return LiveState(**stored | {"usage": Usage.model_validate(stored["usage"])})
        except (OSError, ValueError):
            return None

    def read(self, offset: int = 0, limit: int = 1 << 20) -> tuple[str, int]:
        """The transcript's whole lines from an offset in bytes, and the offset at which to go on."""
        try:
            with self.transcript.open("rb") as file:
                file.seek(offset)
                data = file.read(limit) + file.readline()
        except FileNotFoundError:  # The attempt has ended, or a redaction has removed the file.
            return "", offset
        whole = data[: data.rfind(b"\n") + 1]
        return whole.decode(errors="replace"), offset + len(whole)

    def follow(self) -> Iterator[str]:
        """The transcript from its start until the attempt ends. The file stays open, so its last lines are not lost."""
        with suppress(FileNotFoundError), self.transcript.open("rb") as file:
            half_line = b""
            while True:
                was_live = self.is_live
                data = file.read(1 << 20)
                lines, line_end, half_line = (half_line + data).rpartition(b"\n")
                if line_end:
                    yield (lines + line_end).decode(errors="replace")
                if not (data or was_live):
                    return
                if not data:
                    time.sleep(0.1)

    def write(self, state: LiveState) -> None:
        stored = {"format": FORMAT, **state._asdict(), "usage": state.usage.model_dump()}
        if self.path.is_dir():  # The folder of an engagement that was deleted meanwhile must not come back.
            write_atomically(self.path / "state.json", json.dumps(stored).encode())

    @contextmanager
    def held(self) -> Iterator[None]:
        _make_private(self.path.parent)
        self.path.mkdir(exist_ok=True)
        with _holding(self.path / "lock"):
            yield
            self.remove()

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def live_folders(memory: Memory) -> list[LiveFolder]:
    """The folders of attempts, live and dead."""
    return [LiveFolder(path) for path in sorted(_root(memory).glob("*/"))]


@contextmanager
def running(memory: Memory) -> Iterator[None]:
    _make_private(_root(memory))
    with _holding(_root(memory) / "run"):
        yield


def is_running(memory: Memory) -> bool:
    """Whether a `run` is going on here, even if it has no attempt in hand."""
    return _is_held(_root(memory) / "run")


def nudge(memory: Memory) -> None:
    """Tell the attempts on this machine to look at the store now, rather than at their next poll."""
    with suppress(OSError):  # With no folder, nothing has run here.
        (_root(memory) / "nudge").write_text(os.urandom(8).hex())


def last_nudge(memory: Memory) -> str:
    try:
        return (_root(memory) / "nudge").read_text()
    except OSError:
        return ""


def _root(memory: Memory) -> Path:
    return memory.folder / LIVE


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def _holding(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _is_held(path: Path) -> bool:
    """Readers ask for a shared lock, so that two who look at once do not take each other for a run."""
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        return False
    return False
