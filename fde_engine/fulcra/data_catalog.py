"""The account's data types: which there are, which have had data, and the dates of their records."""

import json
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from fde_engine import parallel
from fde_engine.errors import FdeError
from fde_engine.fulcra.client import Client, Json, malformed, rows
from fde_engine.fulcra.wide_reads import read_whole
from fde_engine.hashing import digest

_DATES = ("recorded_at", "start_time", "end_time", "start_date", "end_date")


class Catalog:
    def __init__(self, client: Client) -> None:
        self._client = client

    def entries(self) -> dict[str, Json]:
        """The types by id. A type is listed once for each account that shares it and each API version."""

        def preference(row: Json) -> tuple[bool, bool]:
            is_own = not sharer(self._client, row)
            return is_own, row.get("queryable") is not False

        listed = filter(is_live, rows(self._client.request("GET", "/data/v1/catalog", retry=True)))
        return {str(row["id"]): row for row in sorted(listed, key=preference)}  # The last row with an id stays.

    def arrivals(self, days: int) -> Counter[str]:
        """How many records each type took in. It asks a day at a time, since more fails on a busy account."""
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
        records = read_whole(partial(self._records, entry), start, end)
        try:
            return {str(record.get("id") or digest(record)): date_of(record) for record in records}
        except AttributeError:
            raise malformed() from None

    def _records(self, entry: Json, start: datetime, end: datetime) -> list[Json]:
        route, query = self._records_request(entry, start, end)
        response = self._client.request("GET", route, params=query, retry=True)
        if entry.get("api_version") != "v1":
            return rows(response)
        try:
            return [json.loads(line) for line in response.content.splitlines() if line.strip()]
        except ValueError:
            raise malformed() from None

    def _records_request(self, entry: Json, start: datetime, end: datetime) -> tuple[str, dict[str, str]]:
        """The route and query that read a type's records. Each version of the API has its own."""
        id, version = str(entry["id"]), entry.get("api_version")
        kind = (entry.get("record_spec") or {}).get("type") or entry.get("class")
        owner = sharer(self._client, entry)
        of_owner = {"fulcra_userid": owner} if owner else {}
        if version == "v1":
            selector = f'{{__name__="{id}"}}' if "/" in id else id
            expression = f"{selector}[{(end - start).total_seconds():.0f}s] @ {end.timestamp():.0f}"
            return "/data/v1/records", {"q": expression} | of_owner
        if version == "v1alpha1":
            return f"/data/v1alpha1/{kind}/{id}", _window(start, end) | of_owner
        if version == "v0" and kind == "metric":
            return f"/data/v0/{owner or self._client.user}/metric_samples", _window(start, end) | {"metric": id}
        raise FdeError("unobservable", "Fulcra has no general way to read this kind of type.", "")


def is_live(entry: Json) -> bool:
    """Fulcra may go on listing a type that was archived."""
    return bool(entry.get("id")) and not (entry.get("deleted_at") or entry.get("deprecated"))


def sharer(client: Client, entry: Json) -> str:
    """The account that shares this entry with the user. It is empty for the user's own."""
    owner = str(entry.get("fulcra_userid") or "")
    return "" if owner == client.user else owner


def _window(start: datetime, end: datetime) -> dict[str, str]:
    return {"start_time": start.isoformat(), "end_time": end.isoformat()}


def date_of(value: Any) -> datetime | None:
    """The latest date in a record, or in one of its fields. A span's `recorded_at` is an object with two dates."""
    if isinstance(value, dict):
        dates = [date_of(value.get(key)) for key in _DATES]
        return max(filter(None, dates), default=None)
    with suppress(ValueError, TypeError):
        date = datetime.fromisoformat(value)
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
