"""Probes of the login and the gateway. They write nothing."""

import time
from statistics import median

from fde_engine import parallel
from fde_engine.fulcra.connections import IN_FLIGHT
from fde_engine.fulcra.file_api import ROUTE
from fde_engine.fulcra.probes.scratch_area import Scratch, Seen
from fde_engine.fulcra.retrying import Transient

SLOW = 2.0  # Seconds. A fifth of the time after which the client gives a request up.
SHORT = 60  # Seconds. The official library renews a token that has less left.
BURST = 5 * IN_FLIGHT


def login(scratch: Scratch) -> Seen:
    """It renews nothing, since a renewal that goes wrong ends the login."""
    tokens = scratch.client.login.tokens
    if tokens.issued:
        seconds = tokens.expires - tokens.issued
        span, is_short = f"lasts {seconds / 60:.0f} minute(s)", seconds <= SHORT
    else:
        span, is_short = f"expires in {(tokens.expires - time.time()) / 60:.0f} minute(s)", False
    text = f"The access token {span}, and there is {'a' if tokens.refresh else 'no'} refresh token."
    return Seen(bool(tokens.refresh) and not is_short, text)


def latency(scratch: Scratch) -> Seen:
    times = []
    for _ in range(5):
        began = time.monotonic()
        _look(scratch)
        times.append(time.monotonic() - began)
    usual = median(times)
    return Seen(usual < SLOW, f"A look-up took {usual * 1000:.0f} ms, and the slowest of 5 {max(times) * 1000:.0f} ms.")


def rate_limit(scratch: Scratch) -> Seen:
    failures: list[Transient] = []

    def look(_: int) -> None:
        try:
            _look(scratch)
        except Transient as error:
            failures.append(error)

    parallel.each(look, range(BURST), IN_FLIGHT)
    text = f"{len(failures)} of {BURST} look-ups failed, at {IN_FLIGHT} at once and with no retry."
    if not failures:
        return Seen(True, text)
    worst = max(failures, key=lambda error: error.wait)
    text += f" {worst.message}"
    if worst.wait:
        text += f" It asked for a wait of {worst.wait:g} s or more."
    return Seen(False, text)


def _look(scratch: Scratch) -> None:
    params = {"path": f"/{scratch.folder}", "state": "uploaded", "name": "absent"}
    scratch.client.request("GET", ROUTE, params=params, retry=False)
