"""Data types, tags, records that can lag and repeat, the catalog, and the change feed."""

import json
import re
import time
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from tests.standin.auth import USER
from tests.standin.files import Files
from tests.standin.wire import NOT_FOUND, Reply, Request, Route

DEFINITIONS = "/user/v1alpha1/annotation"
TAGS = "/user/v1alpha1/tag"
TYPES = "/input/v1/data_type"
SOURCE = "com.fulcradynamics.annotation."
COMMON = {"id": "string", "tags": "array", "sources": "array"}
FIELDS = {
    "v1alpha1": COMMON | {"recorded_at": "string", "note": "string"},
    "v1": COMMON | {"start_time": "string", "end_time": "string"},
    "v0": {"start_date": "string", "value": "number"},
}
INVALID = Reply(422, {"detail": [{"msg": "Field required"}]})


def _now() -> str:
    return datetime.now(UTC).isoformat()


def _window(request: Request) -> list[datetime]:
    return [datetime.fromisoformat(request.query[key]) for key in ("start_time", "end_time")]


def _within(window: list[datetime], stamp: str) -> bool:
    return window[0] <= datetime.fromisoformat(stamp) < window[1]


def _date(row: dict) -> str:
    return row.get("recorded_at") or row.get("start_time") or row["start_date"]


@dataclass
class _Record:
    type: str
    row: dict
    arrived: float = field(default_factory=time.monotonic)
    processed_at: str = field(default_factory=_now)


class Records:
    def __init__(self, files: Files) -> None:
        self.lag = 0.0  # Seconds before a record is readable.
        self.repeat = False  # Every read gives each record twice.
        self.cap = 4000  # A read gives no more records than this, and does not say that it was cut.
        self.drops = "newest"  # Or "oldest". Which of them Fulcra drops is unknown.
        self.stored_row: Callable[[dict], dict] = lambda row: row
        self.definitions: dict[str, dict] = {}  # Of annotations, by their UUIDs.
        self.types: dict[str, dict] = {}  # The catalog.
        self.tags: dict[str, dict] = {}
        self._records: list[_Record] = []
        self._files = files

    def routes(self) -> list[Route]:
        return [
            ("api", "GET", DEFINITIONS, lambda _: Reply(200, list(self.definitions.values()))),
            ("api", "POST", DEFINITIONS, self._create_annotation),
            ("api", "GET", f"{DEFINITIONS}/([^/]+)", lambda _, id: _found(self.definitions, id)),
            ("api", "GET", TAGS, lambda _: Reply(200, list(self.tags.values()))),
            ("api", "POST", TAGS, self._create_tag),
            ("api", "GET", f"{TAGS}/id/([^/]+)", lambda _, id: _found(self.tags, id)),
            ("api", "POST", f"{TYPES}/(Event|Metric)", self._create_type),
            ("api", "PUT", f"{TYPES}/(.+)", self._update_type),
            ("api", "GET", f"{TYPES}/(.+)", lambda _, id: _found(self.types, id)),
            ("api", "POST", r"/ingest/v1/record/(\w+Annotation|(?:Event|Metric)/.+)", self._ingest),
            ("api", "POST", "/ingest/v1/record/DeletedRecord", self._delete),
            ("api", "GET", "/data/v1alpha1/(?:event|metric)/(.+)", lambda ask, id: self._read(id, _window(ask))),
            (
                "api",
                "GET",
                f"/data/v0/{USER}/metric_samples",
                lambda ask: self._read(ask.query["metric"], _window(ask)),
            ),
            ("api", "GET", "/data/v1/records", self._query),
            ("api", "GET", "/data/v1/catalog", self._catalog),
            ("api", "GET", "/data/v1/catalog/(.+)/(v1alpha1|v1)/schema", self._schema),
            ("api", "GET", "/data/v1/catalog/(.+)/(?:v1alpha1|v1)", lambda _, id: _found(self.types, id)),
            ("api", "GET", "/data/v1/updates", self._updates),
            ("api", "GET", "/input/v1/file/recent_changes", lambda ask: Reply(200, {"files": self._changes(ask)})),
        ]

    def define(self, name: str, annotation_type: str = "moment", description: str = "", **fields: object) -> str:
        channel = str(uuid.uuid4())
        times = {"created_at": _now(), "updated_at": _now(), "deleted_at": None}
        named = {"id": channel, "name": name, "annotation_type": annotation_type, "description": description}
        self.definitions[channel] = named | {"fulcra_userid": USER} | times | fields
        kind = "event" if annotation_type in ("moment", "duration") else "metric"
        self.add_type(f"{annotation_type.title()}Annotation/{channel}", name, "v1alpha1", kind, description)
        return channel

    def add_type(self, id: str, name: str, version: str = "v0", kind: str = "metric", description: str = "") -> None:
        self.types[id] = {
            "id": id,
            "name": name,
            "description": description,
            "api_version": version,
            "class": kind,
            "categories": ["user_configured"] if "/" in id else [],
            "recordable": True,
            "queryable": True,
            "fulcra_userid": USER,
            "record_spec": {"type": kind, "schema": _base_schema(version, kind)},
        }

    def add(self, type: str, **row: object) -> None:
        """As Fulcra does, it drops the fields that the type does not declare."""
        entry = self.types[type]
        defaults = {
            "v1alpha1": {"id": str(uuid.uuid4()), "recorded_at": _now(), "note": None, "tags": [], "sources": []},
            "v1": {"id": str(uuid.uuid4()), "start_time": _now()},
            "v0": {"start_date": _now()},
        }[entry["api_version"]]
        declared = {key: value for key, value in row.items() if key in entry["record_spec"]["schema"]["properties"]}
        self._records.append(_Record(type, defaults | declared))

    def rows(self, type: str) -> list[dict]:
        """Readable or not, by a type's id or an annotation's UUID."""
        return [record.row for record in self._records if record.type.endswith(type)]

    def _create_annotation(self, request: Request) -> Reply:
        body = json.loads(request.body)
        if not {"name", "description", "annotation_type", "tags"} <= body.keys():
            return INVALID
        return Reply(303, headers={"Location": f"{DEFINITIONS}/{self.define(**body)}"})

    def _create_tag(self, request: Request) -> Reply:
        name, id = json.loads(request.body)["name"], str(uuid.uuid4())
        if len(name) > 30 or any(tag["name"] == name for tag in self.tags.values()):
            return INVALID if len(name) > 30 else Reply(409, {"detail": "Tag exists"})
        self.tags[id] = {"id": id, "name": name}
        return Reply(303, headers={"Location": f"{TAGS}/id/{id}"})

    def _create_type(self, request: Request, base: str) -> Reply:
        body, id = json.loads(request.body), f"{base}/{uuid.uuid4()}"
        if not body.get("description"):
            return INVALID
        self.add_type(id, body["name"], "v1", base.lower(), body["description"])
        return self._update_type(request, id)

    def _update_type(self, request: Request, id: str) -> Reply:
        own = json.loads(json.loads(request.body).get("record_spec", {}).get("schema", '{"properties": {}}'))
        spec = self.types[id]["record_spec"]
        spec["schema"] = _base_schema("v1", spec["type"])
        spec["schema"]["properties"] |= own["properties"]
        return Reply(303, headers={"Location": f"{TYPES}/{id}"})

    def _ingest(self, request: Request, type: str) -> Reply:
        for row in map(json.loads, request.body.splitlines()):
            channels = (f"{type}/{source.removeprefix(SOURCE)}" for source in row.get("sources", ()))
            for id in filter(self.types.get, [type] if "/" in type else channels):
                self.add(id, **self.stored_row(row))
        return Reply(201, {"upload_id": str(uuid.uuid4())})

    def _delete(self, request: Request) -> Reply:
        gone = {(row["data_type"], row["record_id"]) for row in map(json.loads, request.body.splitlines())}
        self._records = [r for r in self._records if (r.type.partition("/")[0], r.row.get("id")) not in gone]
        return Reply(201, {"upload_id": str(uuid.uuid4())})

    def _readable(self) -> list[_Record]:
        return [record for record in self._records if record.arrived + self.lag <= time.monotonic()]

    def _read(self, type: str, window: list[datetime]) -> Reply:
        if type not in self.types:
            return NOT_FOUND
        rows = [record.row for record in self._readable() if record.type == type]
        rows = [row for row in rows if _within(window, _date(row))]
        rows = sorted(rows, key=lambda row: datetime.fromisoformat(_date(row)), reverse=self.drops == "oldest")
        rows = rows[: self.cap]
        return Reply(200, sorted(rows, key=lambda row: row.get("id", "")) * (2 if self.repeat else 1))

    def _query(self, request: Request) -> Reply:
        type, seconds, end = re.fullmatch(r'\{__name__="(.+)"\}\[(\d+)s\] @ (\d+)', request.query["q"]).groups()
        end = datetime.fromtimestamp(int(end), UTC)
        reply = self._read(type, [end - timedelta(seconds=int(seconds)), end])
        return (
            Reply(200, "".join(json.dumps(row) + "\n" for row in reply.body).encode()) if type in self.types else reply
        )

    def _catalog(self, request: Request) -> Reply:
        wanted = request.query.get("data_type")
        found = [entry for entry in list(self.types.values()) if wanted in (None, entry["id"])]
        return NOT_FOUND if wanted and not found else Reply(200, found)

    def _schema(self, request: Request, id: str, version: str) -> Reply:
        return Reply(
            200, self.types[id]["record_spec"]["schema"] if id in self.types else _base_schema(version, "event")
        )

    def _changes(self, request: Request) -> list[dict]:
        stamps, window = ("uploaded_at", "archived_at", "deleted_at"), _window(request)
        rows = [row for row in self._files.history() if any(row[key] and _within(window, row[key]) for key in stamps)]
        kept = ("id", "size", "state", "scan_state", *stamps)
        return [{"full_name": f"{r['path'].rstrip('/')}/{r['name']}", **{key: r[key] for key in kept}} for r in rows]

    def _updates(self, request: Request) -> Reply:
        counts = Counter(record.type for record in self._readable() if _within(_window(request), record.processed_at))
        return Reply(200, {"data_types": counts, "file_changes": self._changes(request)})


def _found(among: dict[str, dict], id: str) -> Reply:
    return Reply(200, among[id]) if id in among else NOT_FOUND


def _base_schema(version: str, kind: str) -> dict:
    fields = FIELDS[version] | ({"value": "number"} if kind == "metric" else {})
    return {"type": "object", "properties": {name: {"type": kind} for name, kind in fields.items()}}
