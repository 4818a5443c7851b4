"""An event as a file: named by its sequence and the hash of its bytes."""

import json
import re

from pydantic_core import ValidationError

from fde_engine.engagement.events import FORMAT, Event
from fde_engine.engagement.hashing import blob_id

NAME = re.compile(r"\d{6,}-[0-9a-f]{16}")


class Unreadable(Exception):
    """An event whose bytes are whole, but which this version cannot apply."""


def encode(event: Event) -> tuple[str, bytes]:
    data = event.encode()
    return f"{event.seq:06d}-{blob_id(data)[:16]}", data


def is_whole(name: str, data: bytes) -> bool:
    return NAME.fullmatch(name) is not None and blob_id(data)[:16] == name[-16:]


def decode(name: str, data: bytes) -> Event:
    try:
        event = Event.from_json(data)
        if event.format <= FORMAT and all(NAME.fullmatch(parent) for parent in event.parents):
            return event
    except ValidationError:
        pass
    if _is_newer(data):
        raise Unreadable(f"The event {name} was written by a newer fde-engine. Upgrade to read it.")
    raise Unreadable(f"The event {name} is corrupt: it is not an event that fde-engine writes.")


def _is_newer(data: bytes) -> bool:
    try:
        return bool(json.loads(data)["format"] > FORMAT)
    except (ValueError, KeyError, TypeError):
        return False
