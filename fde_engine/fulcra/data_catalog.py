"""The account's data types: which there are, which have had data, and the dates of their records."""

import json
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from fde_engine import parallel
from fde_engine.errors import FdeError
from fde_engine.fulcra.client import Client, Json, malformed, rows
from fde_engine.hashing import digest

_DATES = ("recorded_at", "start_time", "end_time", "start_date", "end_date")


class Catalog:
    def __init__(self, client: Client) -> None:
        self._client = client

    def entries(self) -> dict[str, Json]:
        """By id. One is listed for each account that shares it and each API version: the user's readable one wins."""
        found = filter(is_live, rows(self._client.request("GET", "/data/v1/catalog", retry=True)))
        ranked = sorted(found, key=lambda row: (not sharer(self._client, row), row.get("queryable") is not False))
        return {str(row["id"]): row for row in ranked}

    def arrivals(self, days: int) -> Counter[str]:
        """How many records each type took in. A day at a time, since a busy account fails on more."""
        now = datetime.now(UTC) + timedelta(minutes=1)

        def on_day(back: int) -> Counter[str]:
            window = _window(now - timedelta(days=back + 1), now - timedelta(days=back))
            response = self._client.request("GET", "/data/v1/updates", params=window, retry=True)
            try:
                return Counter({id: int(count) for id, count in (response.json().get("data_types") or {}).items()})
            except (ValueError, TypeError, AttributeError):
                raise malformed() from None

        return sum(parallel.each(on_day, range(days), 7), Counter())

    def dates(self, entry: Json, start: datetime, end: datetime) -> dict[str, datetime | None]:
        """Each record's date, by its id. Nothing else of a record leaves this function."""
        id, version = str(entry["id"]), entry.get("api_version")
        kind = (entry.get("record_spec") or {}).get("type") or entry.get("class")
        owner = sharer(self._client, entry)
        if version == "v1":
            selector = f'{{__name__="{id}"}}' if "/" in id else id
            route = "/data/v1/records"
            query = {"q": f"{selector}[{(end - start).total_seconds():.0f}s] @ {end.timestamp():.0f}"}
        elif version == "v1alpha1":
            route, query = f"/data/v1alpha1/{kind}/{id}", _window(start, end)
        elif (version, kind) == ("v0", "metric"):
            route = f"/data/v0/{owner or self._client.user}/metric_samples"
            query = _window(start, end) | {"metric": id}
        else:
            raise FdeError("unobservable", "Fulcra has no general way to read this kind of type.", "")
        if version != "v0" and owner:
            query["fulcra_userid"] = owner
        response = self._client.request("GET", route, params=query, retry=True)
        try:
            found = (
                map(json.loads, filter(bytes.strip, response.content.splitlines()))
                if version == "v1"
                else rows(response)
            )
            return {str(row.get("id") or digest(row)): date_of(row) for row in found}
        except (ValueError, AttributeError):
            raise malformed() from None


def is_live(entry: Json) -> bool:
    """What was archived may still be listed."""
    return bool(entry.get("id")) and not (entry.get("deleted_at") or entry.get("deprecated"))


def sharer(client: Client, entry: Json) -> str:
    """The account that it belongs to, if that is not the user's."""
    owner = str(entry.get("fulcra_userid") or "")
    return "" if owner == client.user else owner


def _window(start: datetime, end: datetime) -> dict[str, str]:
    return {"start_time": start.isoformat(), "end_time": end.isoformat()}


def date_of(value: Any) -> datetime | None:
    """The latest that it holds. A span's `recorded_at` is an object with two."""
    if isinstance(value, dict):
        return max(filter(None, (date_of(value.get(key)) for key in _DATES)), default=None)
    with suppress(ValueError, TypeError):
        date = datetime.fromisoformat(value)
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
