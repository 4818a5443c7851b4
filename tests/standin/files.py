"""The file API: versions, signed URLs on another origin, and listings that can lag."""

import json
import math
import posixpath
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.standin.wire import NOT_FOUND, Reply, Request, Route

ROUTE = "/input/v1/file(?:_upload)?"
SIGNATURE = "stand-in-signature"


def _stamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f").rstrip("0").rstrip(".") + "Z"


@dataclass
class _Version:
    folder: str
    name: str
    size: int
    content_type: str = ""
    data: bytes | None = None
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    stamps: dict[str, str] = field(default_factory=lambda: {"created_at": _stamp()})
    states: list[tuple[float, str]] = field(default_factory=list)

    def become(self, state: str) -> None:
        self.stamps[f"{state}_at"] = _stamp()
        self.states.append((time.monotonic(), state))

    def state(self, moment: float = math.inf) -> str:
        return next((state for since, state in reversed(self.states) if since <= moment), "pending")

    def row(self, state: str) -> dict[str, object]:
        blank = dict.fromkeys(("uploaded_at", "archived_at", "deleted_at", "restored_from_id"))
        named = {"id": self.id, "path": self.folder, "name": self.name, "size": self.size}
        return {**named, "state": state, "scan_state": "unscanned", **blank, **self.stamps}


class Files:
    def __init__(self, storage_url: str) -> None:
        self.listing_lag = 0.0  # Seconds.
        self.look_up_lag = 0.0  # The same for look-ups by name.
        self.upload_status = 200
        self.listing_cap: int | None = None
        self.winner = "finished last"  # Of overlapping uploads. Or "began last", or "neither".
        self.archive_early = False  # Starting an upload archives the current version.
        self.downloadable = ("uploaded", "archived")
        self.stored_name: Callable[[str], str] = lambda name: name
        self.stored_data: Callable[[bytes], bytes] = lambda data: data
        self.redirect_downloads = True
        self.list_unfinished = False  # Show a version whose bytes never came as "uploaded", with no upload time.
        self.after_write: Callable[[str], object] = lambda path: None  # Called before the writer gets its reply.
        self._storage_url = storage_url
        self._frozen_at = math.inf
        self._by_id: dict[str, _Version] = {}
        self._by_folder: dict[str, dict[str, list[_Version]]] = defaultdict(dict)
        self._subfolders: dict[str, dict[str, float]] = defaultdict(dict)
        self._lock = threading.RLock()

    def routes(self) -> list[Route]:
        return [
            ("api", "GET", ROUTE, self._list),
            ("api", "POST", ROUTE, self._begin_upload),
            ("api", "GET", f"{ROUTE}/([^/]+)", self._describe),
            ("api", "DELETE", f"{ROUTE}/([^/]+)", self._delete),
            ("api", "GET", f"{ROUTE}/([^/]+)/download", self._download),
            ("storage", "POST", "/upload/([^/]+)", self._finish_upload),
            ("storage", "GET", "/content/([^/]+)", self._content),
        ]

    def freeze_listings(self) -> None:
        self._frozen_at = time.monotonic()

    def release_listings(self) -> None:
        self._frozen_at, self.listing_lag = math.inf, 0.0

    def put(self, path: str, data: bytes) -> None:
        self._land(self._register(*_split(path), len(data)), data)

    def get(self, path: str) -> bytes | None:
        version = self._current(*_split(path))
        return version.data if version else None

    def paths(self, prefix: str = "") -> list[str]:
        with self._lock:
            found = [posixpath.join(v.folder, v.name)[1:] for v in self._by_id.values() if v.state() == "uploaded"]
        return sorted(path for path in found if path.startswith(prefix.lstrip("/")))

    def history(self) -> list[dict]:
        with self._lock:
            return [version.row(version.state()) for version in self._by_id.values() if version.states]

    def remove(self, path: str) -> None:
        with self._lock:
            self._current(*_split(path)).become("deleted")

    def _current(self, folder: str, name: str) -> _Version | None:
        with self._lock:
            return next((v for v in reversed(self._by_folder[folder].get(name, [])) if v.state() == "uploaded"), None)

    def _register(self, folder: str, name: str, size: int, content_type: str = "") -> _Version:
        version = _Version(folder, name := self.stored_name(name), size, content_type)
        with self._lock:
            if self.archive_early and (previous := self._current(folder, name)):
                previous.become("archived")
            self._by_id[version.id] = version
            self._by_folder[folder].setdefault(name, []).append(version)
        return version

    def _land(self, version: _Version, data: bytes) -> None:
        with self._lock:
            previous = self._current(version.folder, version.name)
            version.data = self.stored_data(data)
            version.become("uploaded")
            if previous:
                order = self._by_folder[version.folder][version.name]
                overtaken = self.winner != "finished last" and order.index(previous) > order.index(version)
                losers = (
                    {"began last": [version], "neither": [version, previous]}[self.winner] if overtaken else [previous]
                )
                for loser in losers:
                    loser.become("archived")
            folder = version.folder
            while folder != "/":
                folder, child = posixpath.split(folder)
                self._subfolders[folder].setdefault(child, time.monotonic())

    def _list(self, request: Request) -> Reply:
        folder, name = request.query.get("path", "/"), request.query.get("name")
        wanted = request.query.get("state", "uploaded").split(",")
        with self._lock:
            now = time.monotonic()
            moment = now - self.look_up_lag if name else min(self._frozen_at, now - self.listing_lag)
            names = self._by_folder[folder]
            versions = names.get(name, []) if name else [v for history in names.values() for v in history]
            states = [(v, "uploaded" if self.list_unfinished and not v.states else v.state(moment)) for v in versions]
            rows = [version.row(state) for version, state in states if state in wanted]
            folders = [] if name else [child for child, since in self._subfolders[folder].items() if since <= moment]
        # Ids are random, so this order is as meaningless as Fulcra's.
        return Reply(
            200, {"files": sorted(rows, key=lambda row: row["id"])[: self.listing_cap], "folders": folders or None}
        )

    def _begin_upload(self, request: Request) -> Reply:
        body = json.loads(request.body)
        if body.keys() != {"path", "name", "content_type", "content_length"} or _absolute(body["path"]) != body["path"]:
            return Reply(422, {"detail": [{"msg": "Not a valid file"}]})
        version = self._register(body["path"], body["name"], body["content_length"], body["content_type"])
        return Reply(200, {"url": self._signed("upload", version), "file": version.row("pending")})

    def _finish_upload(self, request: Request, version_id: str) -> Reply:
        with self._lock:
            version = self._by_id.get(version_id)
            if not version or version.data is not None or request.query.get("signature") != SIGNATURE:
                return Reply(410)
            if (len(request.body), request.headers["Content-Type"]) != (version.size, version.content_type):
                return Reply(400)
            self._land(version, request.body)
        self.after_write(posixpath.join(version.folder, version.name)[1:])
        return Reply(self.upload_status)

    def _describe(self, request: Request, version_id: str) -> Reply:
        version = self._by_id.get(version_id)
        return Reply(200, version.row(version.state())) if version else NOT_FOUND

    def _delete(self, request: Request, version_id: str) -> Reply:
        with self._lock:
            if not (version := self._stored(version_id)):
                return NOT_FOUND
            version.become("deleted")
        return Reply(204)

    def _download(self, request: Request, version_id: str) -> Reply:
        if self.redirect_downloads and (version := self._stored(version_id)):
            return Reply(307, headers={"Location": self._signed("content", version)})
        return self._content(request, version_id)

    def _content(self, request: Request, version_id: str) -> Reply:
        version = self._stored(version_id)
        return Reply(200, version.data) if version else NOT_FOUND

    def _stored(self, version_id: str) -> _Version | None:
        version = self._by_id.get(version_id)
        return version if version and version.state() in self.downloadable else None

    def _signed(self, action: str, version: _Version) -> str:
        return f"{self._storage_url}/{action}/{version.id}?signature={SIGNATURE}"


def _absolute(path: str) -> str:
    return f"/{path.strip('/')}"


def _split(path: str) -> tuple[str, str]:
    return posixpath.split(_absolute(path))
