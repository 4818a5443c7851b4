"""What each command does, whichever front end calls it. An action takes a Context and returns data or raises."""

from typing import Any

from pydantic import BaseModel

Json = dict[str, Any]


def fact_json(fact: BaseModel) -> Json:
    """A fact's fields, for a result whose place already says what kind of fact it is."""
    return fact.model_dump(mode="json", exclude={"kind"})
