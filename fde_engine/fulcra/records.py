"""Fulcra's moment annotations. A definition is a channel, whose records become readable after a delay."""

import json
from datetime import datetime
from typing import Any

from fde_engine.fulcra.client import Client, rows
from fde_engine.fulcra.definitions import custom_type


class Records:
    def __init__(self, client: Client) -> None:
        self._client = client

    def provide(self, name: str) -> str:
        about = "Events between agents."
        channel = custom_type(self._client, "MomentAnnotation", name, about, lambda row: row.get("name") == name)
        return channel.provide().partition("/")[2]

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
        return rows(self._client.request("GET", route, params=window, retry=True))
