"""Moment annotations: definitions, records that can lag and repeat, the catalog, and the change feed."""

import json
import time
import uuid
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.standin.auth import USER
from tests.standin.files import Files
from tests.standin.wire import NOT_FOUND, Reply, Request, Route

BASE = "MomentAnnotation"
DEFINITIONS = "/user/v1alpha1/annotation"
SOURCE = "com.fulcradynamics.annotation."
FIELDS = {"id": "string", "recorded_at": "string", "note": "string", "tags": "array", "sources": "array"}
SCHEMA = {"type": "object", "properties": {name: {"type": kind} for name, kind in FIELDS.items()}}


def _now() -> str:
    return datetime.now(UTC).isoformat()


def _within(request: Request, stamp: str) -> bool:
    start, end = (datetime.fromisoformat(request.query[key]) for key in ("start_time", "end_time"))
    return start <= datetime.fromisoformat(stamp) < end


@dataclass
class _Record:
    row: dict
    arrived: float = field(default_factory=time.monotonic)
    processed_at: str = field(default_factory=_now)

    def is_on(self, channel: str) -> bool:
        return SOURCE + channel in self.row["sources"]


class Records:
    def __init__(self, files: Files) -> None:
        self.lag = 0.0  # Seconds before a record is readable.
        self.repeat = False  # Every read gives each record twice.
        self.definitions: dict[str, dict] = {}
        self._records: list[_Record] = []
        self._files = files

    def routes(self) -> list[Route]:
        return [
            ("api", "GET", DEFINITIONS, lambda _: Reply(200, list(self.definitions.values()))),
            ("api", "POST", DEFINITIONS, self._create),
            ("api", "GET", f"{DEFINITIONS}/([^/]+)", self._definition),
            ("api", "POST", f"/ingest/v1/record/{BASE}", self._ingest),
            ("api", "GET", f"/data/v1alpha1/event/{BASE}/([^/]+)", self._read),
            ("api", "GET", "/data/v1/catalog", self._catalog),
            ("api", "GET", f"/data/v1/catalog/{BASE}/([^/]+)/v1alpha1", self._describe),
            ("api", "GET", f"/data/v1/catalog/{BASE}(?:/[^/]+)?/v1alpha1/schema", lambda _: Reply(200, SCHEMA)),
            ("api", "GET", "/data/v1/updates", self._updates),
            ("api", "GET", "/input/v1/file/recent_changes", lambda ask: Reply(200, {"files": self._changes(ask)})),
        ]

    def define(self, name: str, **fields: object) -> str:
        channel = str(uuid.uuid4())
        times = {"created_at": _now(), "updated_at": _now(), "deleted_at": None}
        named = {"id": channel, "name": name, "annotation_type": "moment", "fulcra_userid": USER}
        self.definitions[channel] = named | times | fields
        return channel

    def rows(self, channel: str) -> list[dict]:
        """Readable or not."""
        return [record.row for record in self._records if record.is_on(channel)]

    def _create(self, request: Request) -> Reply:
        body = json.loads(request.body)
        if not {"name", "description", "annotation_type", "tags"} <= body.keys():
            return Reply(422, {"detail": [{"msg": "Field required"}]})
        return Reply(303, headers={"Location": f"{DEFINITIONS}/{self.define(**body)}"})

    def _definition(self, request: Request, channel: str) -> Reply:
        return Reply(200, self.definitions[channel]) if channel in self.definitions else NOT_FOUND

    def _ingest(self, request: Request) -> Reply:
        for line in request.body.splitlines():
            declared = {key: value for key, value in json.loads(line).items() if key in FIELDS}
            defaults = {"id": str(uuid.uuid4()), "recorded_at": _now(), "note": None, "tags": [], "sources": []}
            self._records.append(_Record(defaults | declared))
        return Reply(201, {"upload_id": str(uuid.uuid4())})

    def _readable(self, channel: str) -> list[_Record]:
        return [r for r in self._records if r.is_on(channel) and r.arrived + self.lag <= time.monotonic()]

    def _read(self, request: Request, channel: str) -> Reply:
        if channel not in self.definitions:
            return NOT_FOUND
        rows = [record.row for record in self._readable(channel) if _within(request, record.row["recorded_at"])]
        return Reply(200, sorted(rows, key=lambda row: row["id"]) * (2 if self.repeat else 1))

    def _entry(self, channel: str) -> dict:
        return {
            "id": f"{BASE}/{channel}",
            "name": self.definitions[channel]["name"],
            "description": "",
            "api_version": "v1alpha1",
            "class": "event",
            "categories": ["user_configured"],
            "recordable": True,
            "queryable": True,
            "fulcra_userid": USER,
            "record_spec": {"type": "event", "schema": SCHEMA},
        }

    def _catalog(self, request: Request) -> Reply:
        wanted = request.query.get("data_type")
        found = [entry for entry in map(self._entry, list(self.definitions)) if wanted in (None, entry["id"])]
        return NOT_FOUND if wanted and not found else Reply(200, found)

    def _describe(self, request: Request, channel: str) -> Reply:
        return Reply(200, self._entry(channel)) if channel in self.definitions else NOT_FOUND

    def _changes(self, request: Request) -> list[dict]:
        stamps = ("uploaded_at", "archived_at", "deleted_at")
        rows = [row for row in self._files.history() if any(row[key] and _within(request, row[key]) for key in stamps)]
        kept = ("id", "size", "state", "scan_state", *stamps)
        return [{"full_name": f"{r['path'].rstrip('/')}/{r['name']}", **{key: r[key] for key in kept}} for r in rows]

    def _updates(self, request: Request) -> Reply:
        counts = Counter(
            f"{BASE}/{channel}"
            for channel in list(self.definitions)
            for record in self._readable(channel)
            if _within(request, record.processed_at)
        )
        return Reply(200, {"data_types": counts, "file_changes": self._changes(request)})
