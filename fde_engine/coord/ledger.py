"""coord's ATC ledger: one file for each use of an account, and the headroom that they add up to."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from fde_engine.coord import frontmatter, wire
from fde_engine.coord.accounts import Account, Window
from fde_engine.coord.names import agent_key
from fde_engine.store.protocol import Store

_STAMP = re.compile(r"\d{8}T\d{6}")


class Use(NamedTuple):
    account: str
    time: datetime
    units: int
    throttled: bool  # The vendor refused the work, since the account had met a limit.


class Headroom(NamedTuple):
    """What is left of one window of an account. The fields are named as in `coord-engine headroom --json`."""

    account: str
    window_hours: float
    cap: int
    used: int
    headroom: int
    pct: float
    throttled: bool


def record(store: Store, team: str, agent: str, use: Use, tier: str, model: str, task_class: str) -> None:
    fields = {
        "schema": "atc-usage/v1",
        "agent": agent,
        "ts": wire.iso(use.time),
        "account": use.account,
        "tier": tier,
        "units": use.units,
        "throttled": use.throttled,
        "model": model or None,
        "task_class": task_class,
    }
    store.write(f"{_folder(team)}/{wire.stamp(use.time)}-{agent_key(agent)}.md", frontmatter.render(fields, ""))


def headroom(store: Store, team: str, accounts: Sequence[Account]) -> list[Headroom]:
    windows = [(account.id, window) for account in accounts for window in account.windows]
    if not windows:
        return []
    now = wire.now()
    uses = _uses_since(store, team, now - timedelta(hours=max(window.hours for _, window in windows)))
    return sorted(_headroom_of(account, window, uses, now) for account, window in windows)


def _headroom_of(account: str, window: Window, uses: list[Use], now: datetime) -> Headroom:
    """A limit that was really met counts for more than a declared cap, so it empties every window that holds it."""
    start = now - timedelta(hours=window.hours)
    within = [use for use in uses if use.account == account and use.time >= start]
    used = sum(max(0, use.units) for use in within)
    throttled = any(use.throttled for use in within)
    left = 0 if throttled else max(0, int(window.cap) - used)
    percent = round(left * 100 / window.cap, 1) if window.cap else 0.0
    hours = int(window.hours) if window.hours.is_integer() else window.hours
    return Headroom(account, hours, int(window.cap), used, left, percent, throttled)


def _uses_since(store: Store, team: str, start: datetime) -> list[Use]:
    """The ledger is never pruned, so a file whose name shows it to be older than `start` is not read."""
    files = store.listing(_folder(team)).files
    names = [name for name in files if name.endswith(".md") and not _is_stamped_before(name, start)]
    contents = store.each(lambda name: store.read(f"{_folder(team)}/{name}", files[name]), names)
    return [use for use in map(_parsed, contents) if use]


def _is_stamped_before(name: str, time: datetime) -> bool:
    stamp = _STAMP.match(name)
    return stamp is not None and stamp[0] < f"{time:%Y%m%dT%H%M%S}"


def _parsed(data: bytes | None) -> Use | None:
    """A file that cannot be read is passed over, as coord-engine passes it over."""
    document = frontmatter.parse(data)
    if not document or not (time := wire.time_of(document.text("ts"))):
        return None
    try:
        units = int(document.text("units") or 0)
    except ValueError:
        return None
    return Use(document.text("account"), time, units, bool(document.fields.get("throttled")))


def _folder(team: str) -> str:
    return f"team/{team}/atc/usage"
