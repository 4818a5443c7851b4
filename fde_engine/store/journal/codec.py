"""An event as a file: named by its sequence and the hash of its bytes."""

import json
import re
from typing import Literal, NamedTuple

from pydantic import ValidationError

from fde_engine.engagement.event import FORMAT, Event
from fde_engine.engagement.facts import UnknownFact
from fde_engine.errors import FdeError
from fde_engine.hashing import blob_id
from fde_engine.text import well_formed

NAME = re.compile(r"\d{6,}-[0-9a-f]{16}")


class Fault(NamedTuple):
    """Why an event cannot be applied. A `newer` one is whole, and a later release reads it."""

    kind: Literal["missing", "corrupt", "newer"]
    message: str


def encode(event: Event) -> tuple[str, bytes]:
    """The event's name and bytes. They are read back first, because an event that is stored can never be mended."""
    name, data = serialise(event)
    read = decode(name, data)
    if isinstance(read, Fault) or _has_unknown_fact(read):
        kinds = ", ".join(fact.kind for fact in event.facts)
        advice = "Nothing was recorded. This is a fault in fde-engine: please report it."
        raise FdeError("invalid-event", f"The engine made an event that it could not read back ({kinds}).", advice)
    return name, data


def serialise(event: Event) -> tuple[str, bytes]:
    text = json.dumps(event.model_dump(warnings=False), ensure_ascii=False, separators=(",", ":"), default=repr)
    data = well_formed(text).encode() + b"\n"
    return f"{event.seq:06d}-{blob_id(data)[:16]}", data


def is_whole(name: str, data: bytes) -> bool:
    return NAME.fullmatch(name) is not None and blob_id(data)[:16] == name[-16:]


def decode(name: str, data: bytes) -> Event | Fault:
    try:
        event = Event.model_validate_json(data)
    except ValidationError:
        return _newer(name) if _names_a_later_format(data) else _corrupt(name)
    if not event.is_understood:
        return _newer(name)
    # Format 1 is closed, so no release writes a fact in it that this one does not know.
    if event.format == 1 and _has_unknown_fact(event):
        return _corrupt(name)
    return event if all(NAME.fullmatch(parent) for parent in event.parents) else _corrupt(name)


def _has_unknown_fact(event: Event) -> bool:
    return any(isinstance(fact, UnknownFact) for fact in event.facts)


def _names_a_later_format(data: bytes) -> bool:
    try:
        return bool(json.loads(data)["format"] > FORMAT)
    except (ValueError, KeyError, TypeError):
        return False


def _newer(name: str) -> Fault:
    return Fault("newer", f"The event {name} was written by a newer fde-engine.")


def _corrupt(name: str) -> Fault:
    return Fault("corrupt", f"The event {name} is corrupt: it is not an event that fde-engine writes.")
