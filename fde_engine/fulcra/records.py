"""Fulcra's moment annotations. A definition is a channel, whose records become readable after a delay."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

import httpx

from fde_engine.errors import Unreachable
from fde_engine.fulcra.client import Client
from fde_engine.fulcra.retrying import Transient, retrying

DEFINITIONS = "/user/v1alpha1/annotation"


class Records:
    def __init__(self, client: Client) -> None:
        self._client = client

    def provide(self, name: str) -> str:
        """Names are not unique. Taking the oldest lets creators who raced, or lost a reply, agree."""
        definition: dict[str, object] = {
            "name": name,
            "description": "Events between agents.",
            "annotation_type": "moment",
            "measurement_spec": None,
            "spec": None,
            "tags": [],
        }

        def attempt() -> str:
            if found := self._oldest(name):
                return found
            self._client.request("POST", DEFINITIONS, json=definition, retry=False)
            if found := self._oldest(name):
                return found
            raise Transient("Fulcra does not list the channel that it has just created.")

        return retrying(attempt)

    def append(self, channel: str, row: dict[str, Any]) -> None:
        """Safe to send again: the row has an id, and readers drop repeats."""
        line = json.dumps(row | {"sources": [*row["sources"], f"com.fulcradynamics.annotation.{channel}"]})
        self._client.request(
            "POST",
            "/ingest/v1/record/MomentAnnotation",
            params={"api_version": "v1alpha1"},
            content=f"{line}\n".encode(),
            headers={"Content-Type": "application/x-jsonl"},
            retry=True,
        )

    def between(self, channel: str, start: datetime, end: datetime) -> list[dict[str, Any]]:
        window = {"start_time": start.isoformat(), "end_time": end.isoformat()}
        route = f"/data/v1alpha1/event/MomentAnnotation/{channel}"
        return _rows(self._client.request("GET", route, params=window, retry=True))

    def _oldest(self, name: str) -> str | None:
        rows = _rows(self._client.request("GET", DEFINITIONS, retry=False))
        live = [row for row in rows if row.get("id") and not row.get("deleted_at")]
        named = [row for row in live if (row.get("name"), row.get("annotation_type")) == (name, "moment")]
        return min((str(row.get("created_at")), str(row["id"])) for row in named)[1] if named else None


def _rows(response: httpx.Response) -> list[dict[str, Any]]:
    with suppress(ValueError):
        found = response.json()
        rows = found.get("data") if isinstance(found, dict) else found
        if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
            return rows
    raise Unreachable("Fulcra's reply is not a list of records.", "Try again. A proxy may be answering in its place.")
