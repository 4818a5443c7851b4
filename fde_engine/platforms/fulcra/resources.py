"""The data types and tags that the architecture names, and their ids in the account."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import DataType
from fde_engine.platforms.fulcra.capabilities import BASE_TYPES

TAG = "tag"


class Resource(NamedTuple):
    """Something to create in the account."""

    key: str  # Stays the same when a need's title is reworded.
    base: str  # A base type, or TAG.
    name: str
    needs: tuple[str, ...]
    fields: tuple[tuple[str, str], ...] = ()  # Each one's name and JSON type.


def wanted(engagement: Engagement) -> list[Resource]:
    """Needs that give the same base and Name share a type."""
    found: dict[str, Resource] = {}
    for need in (need for need in engagement.items("N") if not need.deferred):
        for new in filter(None, [custom_type(need), *_tags(need)]):
            old = found.get(new.key, new._replace(needs=(), fields=()))
            found[new.key] = old._replace(needs=old.needs + new.needs, fields=old.fields + new.fields)
    return list(found.values())


def unprovisioned(engagement: Engagement) -> list[Resource]:
    made = engagement.state.provisioned
    return [r for r in wanted(engagement) if r.key not in made or dict(r.fields).keys() - made[r.key].fields.keys()]


def custom_type(need: Item) -> Resource | None:
    named = [_spelling(name) for name in type_names(need)]
    base = next((base for base in BASE_TYPES if named == [_spelling(base)]), None)
    if base is None or need.primitive in ("existing-data", "none"):
        return None
    fields = tuple((name, kind) for name, _, kind in (field.partition(": ") for field in need.fields))
    return Resource(f"{base}:{need.name.casefold() or need.id}", base, need.name or need.title, (need.id,), fields)


def type_names(need: Item) -> list[str]:
    """As typed, less any remark in brackets."""
    names = re.split(r"[,;]|\band\b", re.sub(r"\([^)]*\)", "", need.data_type))
    return list(filter(None, (name.strip("`*\"'“”. ") for name in names)))


def discovered(engagement: Engagement, name: str) -> DataType | None:
    """By its id, or else by its name. Of namesakes, the one in use."""
    types = engagement.state.discovery.fact.types if engagement.state.discovery else ()
    found = [known for known in types if _spelling(name) in (_spelling(known.id), _spelling(known.name))]
    return max(found, key=lambda known: (_spelling(known.id) == _spelling(name), known.records), default=None)


def type_ids(engagement: Engagement, need: Item) -> list[str]:
    """Empty for a custom type that is not provisioned yet."""
    if resource := custom_type(need):
        return [made.id] if (made := engagement.state.provisioned.get(resource.key)) else []
    names = type_names(need) if need.primitive != "none" else []
    return [known.id if (known := discovered(engagement, name)) else name for name in names]


def variables(engagement: Engagement) -> dict[str, str]:
    """How checks and workers get the ids."""
    found, made = {}, engagement.state.provisioned
    for need in engagement.items("N"):
        found[f"FDE_TYPE_{need.id}"] = ",".join(type_ids(engagement, need))
        found[f"FDE_TAGS_{need.id}"] = ",".join(made[tag.key].id for tag in _tags(need) if tag.key in made)
    return {name: value for name, value in found.items() if value and "\0" not in value}


def duplicate(engagement: Engagement, need: Item) -> DataType | None:
    """A type of the account whose name is that of the need's custom type, or a phrase in it."""
    resource, state = custom_type(need), engagement.state
    if resource is None or state.discovery is None:
        return None
    ours = {*BASE_TYPES, *(made.id for made in state.provisioned.values())}
    others = (known for known in state.discovery.fact.types if known.id not in ours)
    alike = (known for known in others if _phrase(known.name).strip() and _phrase(known.name) in _phrase(resource.name))
    return max(alike, key=lambda known: (len(known.name), known.records), default=None)


def _tags(need: Item) -> Iterator[Resource]:
    return (Resource(f"{TAG}:{name}", TAG, name, (need.id,)) for name in need.tags)


def _spelling(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _phrase(name: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return f" {' '.join(word.removesuffix('s') for word in words)} "
