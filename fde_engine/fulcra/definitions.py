"""Creating custom types and tags, each once, although Fulcra lets types share a name and a reply can be lost."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress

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

    def __init__(self, client: Client, listed: str, route: str, body: Json, identify: Callable[[Json], str]) -> None:
        self._client, self._listed, self._route, self._body, self._identify = client, listed, route, body, identify

    def find(self, retry: bool = True) -> str | None:
        """The oldest, so that creators who raced agree. One that another account shares cannot be written to."""
        found = rows(self._client.request("GET", self._listed, retry=retry))
        live = (row for row in found if is_live(row) and not sharer(self._client, row))
        dated = [(str(row.get("created_at")), id) for row in live if (id := self._identify(row))]
        return min(dated)[1] if dated else None

    def provide(self) -> str:
        return retrying(lambda: self.find(retry=False) or self._create())

    def _create(self) -> str:
        try:
            response = self._client.request("POST", self._route, json=self._body, retry=False)
        except Refused as error:
            if error.status != 409:
                raise
        except Transient as error:
            # It may have taken effect, and may be slow to be listed. So it is looked for, before it is sent again.
            with suppress(Transient):
                return retrying(self._appeared)
            raise error
        else:
            with suppress(ValueError, KeyError, TypeError, AttributeError):
                if made := self._identify(self._body | response.json()):
                    with suppress(Transient):
                        return self.find() or made
                    return made
        return retrying(self._appeared)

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
    """Its id is `Base/UUID`."""
    body: Json = {"name": name, "description": description}
    if not base.endswith("Annotation"):
        if own := _own(base, {field: {"type": kind} for field, kind in fields.items()}):
            body["record_spec"] = {"schema": json.dumps({"type": "object", "properties": own})}

        def entry_id(row: Json) -> str:
            return str(row["id"]) if str(row["id"]).startswith(f"{base}/") and is_it(row) else ""

        return Definition(client, "/data/v1/catalog", f"/input/v1/data_type/{base}", body, entry_id)
    kind = base.removesuffix("Annotation").lower()
    body |= {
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
        declared, required = _own(base, schema["properties"]), schema.get("required") or ()
        # Only a plain type is compared: the service may have rewritten it as a choice that allows null.
        kinds = {name: spec["type"] for name, spec in declared.items() if isinstance(spec.get("type"), str)}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise malformed() from None
    if (wanted := _own(base, {field: {"type": kind} for field, kind in fields.items()}) | declared) != declared:
        schema = {"type": "object", "properties": wanted, "required": [name for name in required if name in wanted]}
        body = {"record_spec": {"schema": json.dumps(schema)}}
        client.request("PUT", f"/input/v1/data_type/{id}", json=body, retry=True)
    return sorted(wanted.keys() - declared), [name for name in fields if kinds.get(name, fields[name]) != fields[name]]


def _own(base: str, properties: Json) -> Json:
    given = {"id", "start_time", "end_time", "tags", "sources", *(("value", "unit") if base == "Metric" else ())}
    return {name: schema for name, schema in properties.items() if name not in given}
