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
    existing, names, made = set(_ranges(listed).values()), sorted(events), {}
    end = len(names) // SMALLEST * SMALLEST
    while end:
        start = end - (end & -end)
        if (start, end) not in existing:
            data = json.dumps({name: events[name].decode() for name in names[start:end]}).encode()
            made[f"pack1-{start}-{end}-{blob_id(data)[:16]}.json"] = data
        end = start
    return made


def cover(listed: Iterable[str], known: int) -> Iterator[str]:
    """The fewest packs that hold all but the first `known` events."""
    end = None
    for name, (start, stop) in sorted(_ranges(listed).items(), key=lambda pack: (-pack[1][1], pack[1][0])):
        if stop > known and (end is None or stop <= end):
            end = start
            yield name


def unpack(data: bytes | None) -> dict[str, bytes]:
    """A damaged pack gives nothing, and its events are then read one by one."""
    try:
        return {name: text.encode() for name, text in json.loads(data or b"").items()}
    except (ValueError, AttributeError):
        return {}


def _ranges(listed: Iterable[str]) -> dict[str, tuple[int, int]]:
    return {name: (int(match[1]), int(match[2])) for name in listed if (match := _NAME.fullmatch(name))}
