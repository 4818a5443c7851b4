"""The data types and tags that the architecture names, and their ids in the account."""

import re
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
    """What the needs ask to have created. Needs that give the same base and Name share a type."""
    by_key: dict[str, Resource] = {}
    for need in engagement.items("N"):
        if need.deferred:
            continue
        for resource in _resources_of(need):
            if shared := by_key.get(resource.key):
                resource = shared._replace(needs=shared.needs + resource.needs, fields=shared.fields + resource.fields)
            by_key[resource.key] = resource
    return list(by_key.values())


def unprovisioned(engagement: Engagement) -> list[Resource]:
    """What has not been created yet, or has gained a field since."""
    missing = []
    for resource in wanted(engagement):
        made = engagement.state.provisioned.get(resource.key)
        if made is None or any(name not in made.fields for name, _ in resource.fields):
            missing.append(resource)
    return missing


def custom_type(need: Item) -> Resource | None:
    """The type to create for a need whose Data type is one base type and nothing else."""
    names = type_names(need)
    if len(names) != 1 or need.primitive in ("existing-data", "none"):
        return None
    base = next((base for base in BASE_TYPES if _normalised(base) == _normalised(names[0])), None)
    if base is None:
        return None
    fields = []
    for field in need.fields:
        name, _, json_type = field.partition(": ")
        fields.append((name, json_type))
    key = f"{base}:{need.name.casefold() or need.id}"
    return Resource(key, base, need.name or need.title, (need.id,), tuple(fields))


def type_names(need: Item) -> list[str]:
    """The names in a need's Data type as they were typed, less quotes and any remark in brackets."""
    without_remarks = re.sub(r"\([^)]*\)|(\([^)]*)", r"\1", need.data_type)
    names = [name.strip("`*\"'“”. ") for name in re.split(r"[,;]|\band\b", without_remarks)]
    return [name for name in names if name]


def discovered(engagement: Engagement, name: str) -> DataType | None:
    """The account's type with this id, or else with this name. Of several, it is the one with the most records."""
    types = _discovered_types(engagement)
    with_id = [known for known in types if _normalised(known.id) == _normalised(name)]
    with_name = [known for known in types if _normalised(known.name) == _normalised(name)]
    return max(with_id or with_name, key=lambda known: known.records, default=None)


def type_ids(engagement: Engagement, need: Item) -> list[str]:
    """The ids of a need's data types. A custom type has none until it is provisioned."""
    if resource := custom_type(need):
        return _provisioned_ids(engagement, [resource])
    if need.primitive == "none":
        return []
    ids = []
    for name in type_names(need):
        known = discovered(engagement, name)
        ids.append(known.id if known else name)
    return ids


def variables(engagement: Engagement) -> dict[str, str]:
    """The environment variables through which checks and workers get the ids."""
    found = {}
    for need in engagement.items("N"):
        found[f"FDE_TYPE_{need.id}"] = ",".join(type_ids(engagement, need))
        found[f"FDE_TAGS_{need.id}"] = ",".join(_provisioned_ids(engagement, _tags(need)))
    return {name: value for name, value in found.items() if value and "\0" not in value}  # No variable can hold NUL.


def duplicate(engagement: Engagement, need: Item) -> DataType | None:
    """A type that the account has already, and whose name is all or part of the name of the need's custom type."""
    resource = custom_type(need)
    if resource is None:
        return None
    ours = {*BASE_TYPES, *(made.id for made in engagement.state.provisioned.values())}
    others = [known for known in _discovered_types(engagement) if known.id not in ours]
    alike = [known for known in others if _is_phrase_in(known.name, resource.name)]
    return max(alike, key=lambda known: (len(known.name), known.records), default=None)


def _resources_of(need: Item) -> list[Resource]:
    own_type = custom_type(need)
    return [own_type, *_tags(need)] if own_type else _tags(need)


def _tags(need: Item) -> list[Resource]:
    return [Resource(f"{TAG}:{name}", TAG, name, (need.id,)) for name in need.tags]


def _provisioned_ids(engagement: Engagement, resources: list[Resource]) -> list[str]:
    made = engagement.state.provisioned
    return [made[resource.key].id for resource in resources if resource.key in made]


def _discovered_types(engagement: Engagement) -> tuple[DataType, ...]:
    discovery = engagement.state.discovery
    return discovery.fact.types if discovery else ()


def _normalised(name: str) -> str:
    """Only the letters and digits, so that "Heart Rate", "heart_rate" and "HeartRate" are the same."""
    return re.sub(r"[\W_]", "", name).casefold()


def _is_phrase_in(phrase: str, name: str) -> bool:
    """Whole words are compared, so "Orders" is in "Count each order", and not in "Recorders"."""
    words = _singular_words(phrase)
    return bool(words.strip()) and f" {words} " in f" {_singular_words(name)} "


def _singular_words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(word.removesuffix("s") for word in re.findall(r"[^\W_]+", spaced.casefold()))
