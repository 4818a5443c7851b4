"""Runs work in a process of its own, and waits for it only until a deadline.

Work that is late finishes in the background. Ending it would be worse: a login cut off in mid-refresh is lost.
"""

import json
import os
import select
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from threading import Lock, Thread
from typing import NamedTuple

from fde_engine.errors import FdeError
from fde_engine.render.command_line import COMMAND_LINE

# Work calls this with a key and a text, which replaces the last text under that key. An empty text withdraws it.
Tell = Callable[[str, str], None]
Work = Callable[[Tell], None]

LIFETIME_SECONDS = 300  # The background process is ended after this, whatever it is doing.
_PROBLEM = ""  # The key under which failures are told. These add up, and replace nothing.


class Told(NamedTuple):
    texts: dict[str, str]
    problems: list[str]


def gather(work: Work, seconds: float) -> Told:
    """Start the work, and return what it has told by the time that it ends or the seconds are over."""
    deadline = time.monotonic() + min(seconds, LIFETIME_SECONDS)
    reader, writer = os.pipe()
    if os.fork() == 0:
        try:
            os.close(reader)
            _work_detached(work, writer)
        finally:
            os._exit(0)
    os.close(writer)
    received, has_ended = _read_until(deadline, reader)
    os.close(reader)

    texts: dict[str, str] = {}
    problems = []
    *whole_lines, _ = received.split(b"\n")
    for key, text in map(json.loads, whole_lines):
        if key != _PROBLEM:
            texts[key] = text
        elif text not in problems:
            problems.append(text)
    if not has_ended:
        problems.append(f"Not finished after {seconds:g} s. The work goes on in the background.")
    return Told({key: text for key, text in texts.items() if text}, problems)


def side_by_side(tell: Tell, jobs: Iterable[Work]) -> None:
    """Run each job in a thread, so that one that fails or hangs holds back no other."""

    def guarded(job: Work) -> None:
        try:
            job(tell)
        except Exception as error:  # noqa: BLE001 - there is no stderr here, so this is how it gets reported
            tell(_PROBLEM, describe_failure(error))

    threads = [Thread(target=guarded, args=(job,)) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def describe_failure(error: Exception) -> str:
    return COMMAND_LINE.error(error) if isinstance(error, FdeError) else f"{type(error).__name__}: {error}."


def _read_until(deadline: float, reader: int) -> tuple[bytes, bool]:
    """What arrived in time, and whether that is all."""
    received = b""
    while True:
        readable, _, _ = select.select([reader], [], [], max(0, deadline - time.monotonic()))
        if not readable:
            return received, False
        chunk = os.read(reader, 65_536)
        if not chunk:
            return received, True
        received += chunk


def _work_detached(work: Work, writer: int) -> None:
    # An agent waits for its hook's output to close, and ends the hook's process group when it exits. So this process
    # leaves that group and lets go of stdin, stdout and stderr.
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    signal.alarm(LIFETIME_SECONDS)
    telling = Lock()

    def tell(key: str, text: str) -> None:
        with telling, suppress(BrokenPipeError):
            os.write(writer, json.dumps([key, text]).encode() + b"\n")

    side_by_side(tell, [work])
