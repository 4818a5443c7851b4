"""Work that is waited for only so long, and then finishes on its own.

Ending it at the deadline would be worse than late: a login cut off in mid-refresh is lost.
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

Tell = Callable[[str, str], None]  # Takes a key, and a text to replace the last one under that key.
Work = Callable[[Tell], None]

LIFETIME_SECONDS = 300
_PROBLEM = ""


class Told(NamedTuple):
    texts: dict[str, str]
    problems: list[str]


def gather(work: Work, seconds: float) -> Told:
    deadline = time.monotonic() + min(seconds, LIFETIME_SECONDS)
    reader, writer = os.pipe()
    if not os.fork():
        try:
            os.close(reader)
            _run(work, writer)
        finally:
            os._exit(0)
    os.close(writer)
    received, ended = b"", False
    while not ended and select.select([reader], [], [], max(0, deadline - time.monotonic()))[0]:
        received += (chunk := os.read(reader, 1 << 16))
        ended = not chunk
    os.close(reader)
    told = [json.loads(line) for line in received.split(b"\n")[:-1]]
    problems = list(dict.fromkeys(text for key, text in told if key == _PROBLEM))
    problems += [] if ended else [f"Not finished after {seconds:g} s. The work goes on in the background."]
    return Told({key: text for key, text in dict(told).items() if key != _PROBLEM and text}, problems)


def side_by_side(tell: Tell, jobs: Iterable[Work]) -> None:
    """One that fails or hangs holds back no other."""

    def guarded(job: Work) -> None:
        try:
            job(tell)
        except Exception as error:  # noqa: BLE001 - there is no stderr here, so this is how it gets reported
            tell(_PROBLEM, described(error))

    threads = [Thread(target=guarded, args=(job,)) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def described(error: Exception) -> str:
    return COMMAND_LINE.error(error) if isinstance(error, FdeError) else f"{type(error).__name__}: {error}."


def _run(work: Work, writer: int) -> None:
    # An agent waits for its hook's output to close, and ends the hook's process group when it exits.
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
