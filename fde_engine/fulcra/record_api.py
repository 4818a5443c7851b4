"""Fulcra's moment annotations. A definition is a channel, whose records become readable after a delay."""

import json
from datetime import datetime
from functools import partial
from typing import Any

from fde_engine.fulcra.client import Client, rows
from fde_engine.fulcra.definitions import custom_type
from fde_engine.fulcra.wide_reads import read_whole

_BASE = "MomentAnnotation"


class Records:
    def __init__(self, client: Client) -> None:
        self._client = client

    def provide(self, name: str) -> str:
        """The id of the channel with this name, which is created if there is none."""
        about = "Events between agents."
        channel = custom_type(self._client, _BASE, name, about, lambda row: row.get("name") == name)
        return channel.provide().removeprefix(f"{_BASE}/")

    def append(self, channel: str, row: dict[str, Any]) -> None:
        """Safe to send again: the row has an id, and readers drop repeats."""
        self._ingest(_BASE, [row | {"sources": [*row["sources"], f"com.fulcradynamics.annotation.{channel}"]}])

    def delete(self, ids: list[str]) -> None:
        self._ingest("DeletedRecord", [{"record_id": id, "data_type": _BASE} for id in ids])

    def between(self, channel: str, start: datetime, end: datetime) -> list[dict[str, Any]]:
        return read_whole(partial(self._read, channel), start, end)

    def _read(self, channel: str, start: datetime, end: datetime) -> list[dict[str, Any]]:
        window = {"start_time": start.isoformat(), "end_time": end.isoformat()}
        route = f"/data/v1alpha1/event/{_BASE}/{channel}"
        return rows(self._client.request("GET", route, params=window, retry=True))

    def _ingest(self, kind: str, records: list[dict[str, Any]]) -> None:
        self._client.request(
            "POST",
            f"/ingest/v1/record/{kind}",
            params={"api_version": "v1alpha1"},
            content="".join(f"{json.dumps(record)}\n" for record in records).encode(),
            headers={"Content-Type": "application/x-jsonl"},
            retry=True,
        )
