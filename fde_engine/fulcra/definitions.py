"""Creating custom types and tags, each once, although Fulcra lets types share a name and a reply can be lost."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress

import httpx

from fde_engine.fulcra.client import Client, Json, Refused, malformed, rows
from fde_engine.fulcra.data_catalog import is_live, sharer
from fde_engine.fulcra.retrying import Transient, retrying

_ANNOTATIONS = "/user/v1alpha1/annotation"
_TAGS = "/user/v1alpha1/tag"
_LABELS = {"mapping_type": "string", "string": {"mapping": {n: str(n) for n in range(1, 6)}}}
_MEASUREMENTS: dict[str, Json] = {
    "duration": {"measurement_type": "duration", "value_type": "duration"},
    "boolean": {"measurement_type": "boolean", "value_type": "boolean", "boolean": {"value": None}},
    "numeric": {"measurement_type": "custom", "custom": {"value": None}},
    "scale": {
        "measurement_type": "scale",
        "value_type": "integer",
        "scale": {"value": None, "min_allowed": 1, "max_allowed": 5},
    },
}


class Definition:
    """One thing that the account should have. `identify` gives a listed row's id if the row is that thing."""

    def __init__(
        self, client: Client, list_route: str, create_route: str, body: Json, identify: Callable[[Json], str]
    ) -> None:
        self._client = client
        self._list_route = list_route
        self._create_route = create_route
        self._body = body
        self._identify = identify

    def find(self, retry: bool = True) -> str | None:
        """The id of the oldest match, so that creators who raced agree on one."""
        matches = []
        for row in rows(self._client.request("GET", self._list_route, retry=retry)):
            is_writable = is_live(row) and not sharer(self._client, row)
            if is_writable and (id := self._identify(row)):
                matches.append((str(row.get("created_at")), id))
        if not matches:
            return None
        _, oldest = min(matches)
        return oldest

    def provide(self) -> str:
        """The id of the thing, which is created if the account does not have it."""
        return retrying(lambda: self.find(retry=False) or self._create())

    def _create(self) -> str:
        try:
            response = self._client.request("POST", self._create_route, json=self._body, retry=False)
        except Refused as error:
            if error.status != 409:
                raise
            return retrying(self._appeared)  # Someone else has just created it.
        except Transient as error:
            # It may have taken effect, and may be slow to be listed. So it is looked for, before it is sent again.
            with suppress(Transient):
                return retrying(self._appeared)
            raise error
        created = self._id_in(response)
        if not created:
            return retrying(self._appeared)
        with suppress(Transient):
            return self.find() or created  # Another creator may have been first.
        return created

    def _id_in(self, response: httpx.Response) -> str:
        try:
            return self._identify(self._body | response.json())
        except (ValueError, KeyError, TypeError, AttributeError):
            return ""

    def _appeared(self) -> str:
        if found := self.find(retry=False):
            return found
        raise Transient(f"Fulcra does not list '{self._body['name']}' after creating it.")


def tag(client: Client, name: str) -> Definition:
    return Definition(client, _TAGS, _TAGS, {"name": name}, lambda row: row["id"] if row.get("name") == name else "")


def custom_type(
    client: Client,
    base: str,
    name: str,
    description: str,
    is_it: Callable[[Json], bool],
    fields: Mapping[str, str] = {},
) -> Definition:
    """A type that `is_it` recognises among the account's. Its id is `Base/UUID`."""
    body: Json = {"name": name, "description": description}
    if base.endswith("Annotation"):
        return _annotation_type(client, base, body, is_it)
    if properties := _properties(base, fields):
        body["record_spec"] = {"schema": json.dumps({"type": "object", "properties": properties})}

    def entry_id(row: Json) -> str:
        id = str(row["id"])
        return id if id.startswith(f"{base}/") and is_it(row) else ""

    return Definition(client, "/data/v1/catalog", f"/input/v1/data_type/{base}", body, entry_id)


def _annotation_type(client: Client, base: str, body: Json, is_it: Callable[[Json], bool]) -> Definition:
    kind = base.removesuffix("Annotation").lower()
    body = body | {
        "annotation_type": kind,
        "measurement_spec": {"unit": None, **_MEASUREMENTS[kind]} if kind in _MEASUREMENTS else None,
        "spec": {"scale": {"label_mapping": _LABELS}} if kind == "scale" else None,
        "tags": [],
    }

    def annotation_id(row: Json) -> str:
        return f"{base}/{row['id']}" if row.get("annotation_type") == kind and is_it(row) else ""

    return Definition(client, _ANNOTATIONS, _ANNOTATIONS, body, annotation_id)


def add_fields(client: Client, id: str, fields: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """Returns the fields that were added, and those declared as another type, which are never changed."""
    base = id.partition("/")[0]
    try:
        schema = client.request("GET", f"/data/v1/catalog/{id}/v1/schema", retry=True).json()
        schema = json.loads(schema) if isinstance(schema, str) else schema
        declared = _without_inherited(base, schema["properties"])
        required = schema.get("required") or ()
        # Only a plain type is compared: the service may have rewritten it as a choice that allows null.
        types = {name: spec["type"] for name, spec in declared.items() if isinstance(spec.get("type"), str)}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise malformed() from None
    wanted = _properties(base, fields) | declared
    added = sorted(wanted.keys() - declared.keys())
    if added:
        schema = {"type": "object", "properties": wanted, "required": [name for name in required if name in wanted]}
        body = {"record_spec": {"schema": json.dumps(schema)}}
        client.request("PUT", f"/input/v1/data_type/{id}", json=body, retry=True)
    retyped = [name for name in fields if name in types and types[name] != fields[name]]
    return added, retyped


def _properties(base: str, fields: Mapping[str, str]) -> Json:
    """Fields and their JSON types, as the properties of a JSON Schema."""
    return _without_inherited(base, {name: {"type": json_type} for name, json_type in fields.items()})


def _without_inherited(base: str, properties: Json) -> Json:
    inherited = {"id", "start_time", "end_time", "tags", "sources"}
    if base == "Metric":
        inherited |= {"value", "unit"}
    return {name: schema for name, schema in properties.items() if name not in inherited}
