"""Runs work in a process of its own, and waits for it only until a deadline.

Work that is late finishes in the background. Ending it would be worse: a login cut off in mid-refresh is lost.
The process is a fresh Python. A mere fork would hang in obstore, and can crash in macOS's system libraries.
"""

import gc
import json
import os
import pickle
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from tempfile import TemporaryFile
from threading import Lock, Thread
from typing import NamedTuple

from fde_engine.errors import FdeError
from fde_engine.render.command_line import COMMAND_LINE

# Work calls this with a key and a text, which replaces the last text under that key. An empty text withdraws it.
Tell = Callable[[str, str], None]
Work = Callable[[Tell], None]

LIFETIME_SECONDS = 300  # The background process is ended after this, whatever it is doing.
_PROBLEM = ""  # The key under which failures are told. These add up, and replace nothing.
_READY, _FINISHED = b"ready", b"finished"  # The first and last lines in the pipe.


class Told(NamedTuple):
    texts: dict[str, str]
    problems: list[str]


def gather(work: Work, seconds: float, start_up_seconds: float = 0) -> Told:
    """Start the work, and return what it has told by the time that it ends or the seconds are over.

    The seconds begin once the process is ready, or has had `start_up_seconds` to get so. The work must be picklable.
    """
    process, reader = _start(work)
    select.select([reader], [], [], start_up_seconds)
    received, has_ended = _read_until(time.monotonic() + min(seconds, LIFETIME_SECONDS), reader)
    os.close(reader)

    texts: dict[str, str] = {}
    problems = []
    *whole_lines, _ = received.split(b"\n")
    for key, text in (json.loads(line) for line in whole_lines if line not in (_READY, _FINISHED)):
        if key != _PROBLEM:
            texts[key] = text
        elif text not in problems:
            problems.append(text)
    if not has_ended:
        problems.append(f"Not finished after {seconds:g} s. The work goes on in the background.")
    elif _FINISHED not in whole_lines:
        code = process.wait()
        cause = f"signal {-code}" if code < 0 else f"exit code {code}"
        problems.append(f"The background process ended before its work was done ({cause}).")
    return Told({key: text for key, text in texts.items() if text}, problems)


def side_by_side(tell: Tell, jobs: Iterable[Work]) -> None:
    """Run each job in a thread, so that one that fails or hangs holds back no other."""

    def guarded(job: Work) -> None:
        try:
            job(tell)
        except BaseException as error:  # noqa: BLE001 - there is no stderr here, and a panic in Rust is no Exception
            tell(_PROBLEM, describe_failure(error))

    threads = [Thread(target=guarded, args=(job,)) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def describe_failure(error: BaseException) -> str:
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


def _start(work: Work) -> tuple[subprocess.Popen[bytes], int]:
    """The process, and the pipe through which it tells.

    An agent waits for its hook's output to close, and ends the hook's process group when it exits. So the process
    has neither. It gets this one's arguments, since they name the note for the fast exit.
    """
    reader, writer = os.pipe()
    with TemporaryFile() as request:
        pickle.dump(work, request)
        request.seek(0)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *sys.argv[1:]],  # -P keeps the working folder's modules out.
            stdin=request,
            stdout=writer,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    os.close(writer)
    return process, reader


def _work_in_this_process() -> None:
    signal.alarm(LIFETIME_SECONDS)
    gc.set_threshold(200_000)  # As in the program itself: most of the time goes on imports.
    writer = os.dup(1)
    os.dup2(2, 1)  # Whatever else prints must not get into the pipe.
    work = pickle.load(sys.stdin.buffer)
    telling = Lock()

    def send(line: bytes) -> None:
        with telling, suppress(BrokenPipeError):
            os.write(writer, line + b"\n")

    send(_READY)
    side_by_side(lambda key, text: send(json.dumps([key, text]).encode()), [work])
    send(_FINISHED)
    os.close(writer)


if __name__ == "__main__":
    _work_in_this_process()
