"""The capability sheet, which says what Fulcra can do."""

import tomllib
from pathlib import Path

from pydantic import BaseModel

# The rules take their words from the bundled sheet and never from a user's copy, since every machine must agree on
# what is valid.
_BUNDLED = tomllib.loads((Path(__file__).parent / "templates/capabilities.toml").read_text("utf-8"))
PRIMITIVES = tuple(name for name in _BUNDLED["primitives"] if name != "none")
BASE_TYPES = tuple(_BUNDLED["types"])


class Primitive(BaseModel, defer_build=True):
    suits: str
    call: str = ""
    traps: list[str] = []


class Capabilities(BaseModel, defer_build=True):
    checked: str
    against: str
    client: str
    primitives: dict[str, Primitive]
    types: dict[str, str]
    gaps: dict[str, str]
