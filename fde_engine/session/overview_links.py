"""The links to the engineer's overview. They belong to no engagement, so each person's are one file in the store."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from fde_engine.engagement.facts import Invited
from fde_engine.hashing import digest
from fde_engine.rules.links import person_key
from fde_engine.session.secrets_guard import GuardedStore
from fde_engine.store.batching import insist_on
from fde_engine.store.layout import OVERVIEW_LINKS
from fde_engine.store.protocol import Store


class _File(BaseModel):
    format: Literal[1] = 1
    links: list[Invited]


def key_of(name: str) -> str:
    """The name of the person's file. It is part of the link, so that no listing, which may lag, is needed."""
    return digest(person_key(name))[:12]


def read(store: Store, key: str) -> list[Invited]:
    """A file that is missing, damaged or in a later format lets nobody in."""
    try:
        return _File.model_validate_json(store.read(_path(key)) or b"").links
    except ValidationError:
        return []


def write(store: GuardedStore, key: str, links: list[Invited]) -> None:
    insist_on(store, _path(key), "these links")
    store.write(_path(key), _File(links=links).model_dump_json().encode() + b"\n")


def _path(key: str) -> str:
    return f"{OVERVIEW_LINKS}/{key}.json"
