"""Packs of raw events, which bound a cold read. They are only a faster way to get the same bytes.

Events in name order are packed in ranges that follow the binary digits of their count, so a few packs
cover any journal, and each event is packed again only when the journal doubles.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping

from fde_engine.hashing import blob_id

SMALLEST = 16
_NAME = re.compile(r"pack1-(\d+)-(\d+)-[0-9a-f]{16}\.json")


def due(events: Mapping[str, bytes], listed: Iterable[str]) -> dict[str, bytes]:
    """The packs that these events should have and the listing does not show, by file name."""
    existing = set(_ranges(listed).values())
    names = sorted(events)
    made = {}
    end = len(names) // SMALLEST * SMALLEST
    while end:
        start = end & (end - 1)  # This clears the lowest binary digit that is set.
        if (start, end) not in existing:
            data = json.dumps({name: events[name].decode() for name in names[start:end]}).encode()
            made[f"pack1-{start}-{end}-{blob_id(data)[:16]}.json"] = data
        end = start
    return made


def all_names(events: Mapping[str, bytes]) -> set[str]:
    """The packs that these events have had as they grew, for when a listing may lack the latest."""
    names = sorted(events)
    found: set[str] = set()
    for end in range(SMALLEST, len(names) + 1, SMALLEST):
        found |= due({name: events[name] for name in names[:end]}, found).keys()
    return found


def is_pack(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def cover(listed: Iterable[str], known: int) -> Iterator[str]:
    """The fewest packs that hold all but the first `known` events."""
    ranges = _ranges(listed)

    def latest_and_longest_first(name: str) -> tuple[int, int]:
        start, end = ranges[name]
        return -end, start

    covered_from = None
    for name in sorted(ranges, key=latest_and_longest_first):
        start, end = ranges[name]
        if end > known and (covered_from is None or end <= covered_from):
            covered_from = start
            yield name


def unpack(data: bytes | None) -> dict[str, bytes]:
    """A damaged pack gives nothing, and its events are then read one by one."""
    try:
        return {name: text.encode() for name, text in json.loads(data or b"").items()}
    except (ValueError, AttributeError):
        return {}


def _ranges(listed: Iterable[str]) -> dict[str, tuple[int, int]]:
    return {name: (int(match[1]), int(match[2])) for name in listed if (match := _NAME.fullmatch(name))}
