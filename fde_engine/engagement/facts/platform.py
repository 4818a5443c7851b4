"""The facts of what a platform's account holds."""

from typing import Literal

from fde_engine.engagement.facts.base import (
    BaseFact,
    Value,
)


class DataType(Value):
    id: str
    name: str
    records: int = 0  # How many arrived in the days that were looked at.


class Discovered(BaseFact):
    kind: Literal["discovered"] = "discovered"
    days: int
    types: tuple[DataType, ...]


class Provisioned(BaseFact):
    """A custom type or a tag that exists in the account. The latest for a key holds."""

    kind: Literal["provisioned"] = "provisioned"
    key: str
    name: str
    id: str
    fields: dict[str, str] = {}
