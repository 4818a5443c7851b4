"""The subscriptions that a team has declared to coord's ATC, their caps, and which agent is bound to which."""

import json
from collections import Counter
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator

from fde_engine.errors import FdeError
from fde_engine.store.protocol import Store
from fde_engine.text import decode

Name = Annotated[str, Field(min_length=1)]


class _Declared(BaseModel, frozen=True, strict=True, allow_inf_nan=False, defer_build=True):
    """Strict, because coord-engine passes over a number in quotes, and the two must find the same headroom."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class Window(_Declared, frozen=True):
    hours: Annotated[float, Field(gt=0, le=1_000_000)]
    cap: Annotated[float, Field(ge=0)]


class Account(_Declared, frozen=True):
    id: Name
    harnesses: list[str] = []
    windows: list[Window] = []  # With none, the account has no cap.
    tokens_per_unit: Annotated[float, Field(ge=1)] = 1000  # This key is ours. coord leaves the unit to the team.


class Binding(_Declared, frozen=True):
    agent: Name
    account: Name
    tier: Name


class _AccountsFile(_Declared, frozen=True):
    accounts: list[Account] = []


class _BindingsFile(_Declared, frozen=True):
    bindings: list[Binding] = []


File = TypeVar("File", _AccountsFile, _BindingsFile)


def read_accounts(store: Store, team: str) -> list[Account]:
    path = f"team/{team}/atc/accounts.json"
    accounts = _read(store, path, _AccountsFile).accounts
    for id, count in Counter(account.id for account in accounts).items():
        if count > 1:
            raise _damaged(path, f"{count} accounts have the id {id!r}")
    return accounts


def read_bindings(store: Store, team: str) -> dict[str, Binding]:
    """By the name of an agent or a role."""
    bindings = _read(store, f"team/{team}/atc/bindings.json", _BindingsFile).bindings
    return {binding.agent.strip(): binding for binding in bindings}


def _read(store: Store, path: str, model: type[File]) -> File:
    data = store.read(path)
    if data is None:
        return model()
    if not data.strip():
        raise _damaged(path, "it is empty")
    text = decode(data)
    if text is None:
        raise _damaged(path, "it is not text")
    try:
        return model.model_validate(json.loads(text))
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
        problem = "it should be an object in braces" if first["type"] == "model_type" else first["msg"].lower()
        raise _damaged(path, f"at {place or 'the top'}, {problem}") from None
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"it is not JSON ({error})") from None


def _damaged(path: str, problem: str) -> FdeError:
    return FdeError("bad-bus", f"{path} cannot be used: {problem}.", "Correct that file in the store.")
