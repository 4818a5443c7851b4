"""The protocol's times and JSON files."""

import json
import re
from datetime import UTC, datetime
from typing import Any

UNDATED = datetime.fromtimestamp(0, UTC)
# coord-engine warns of a writer with no stamp, or with another version than its own. This names the one that we speak.
WRITER = {"engine_version": "2.0.3", "protocol_version": 1, "cursor_schema_version": 2, "program": "fde-engine"}


def now() -> datetime:
    return datetime.now(UTC)


def iso(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def stamp(time: datetime) -> str:
    """The time as it stands in a file name, so that the names sort by time."""
    return re.sub(r"[-:.]", "", iso(time))


def time_of(value: object) -> datetime | None:
    try:
        time = datetime.fromisoformat(str(value))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def encode(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"


def compact(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def decode(data: bytes | str | None) -> dict[str, Any]:
    """The JSON object in the data. Anything else gives an empty one, since anyone may have written it."""
    try:
        found = json.loads(data or "")
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def strings(value: object) -> list[str]:
    """The texts in a field that should hold one text or a list of them."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item and isinstance(item, str)]
