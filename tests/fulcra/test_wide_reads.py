"""Fulcra cuts a wide read silently, and may drop either end."""

from datetime import UTC, datetime, timedelta

import pytest

from fde_engine.fulcra.data_catalog import Catalog
from fde_engine.fulcra.record_api import Records
from fde_engine.fulcra.wide_reads import read_whole

NOW = datetime.now(UTC)
WEEK = (NOW - timedelta(days=7), NOW)
TIMES = [(NOW - timedelta(seconds=60 * n + 30)).isoformat() for n in range(4501)]


@pytest.mark.parametrize("drops", ["newest", "oldest"])
def test_a_busy_channel_is_read_whole(standin, client, drops):
    standin.records.drops = drops
    channel = standin.records.define("Busy")
    for time in TIMES:
        standin.records.add(f"MomentAnnotation/{channel}", recorded_at=time)
    assert {row["recorded_at"] for row in Records(client).between(channel, *WEEK)} == set(TIMES)


@pytest.mark.parametrize("drops", ["newest", "oldest"])
@pytest.mark.parametrize(
    ("version", "field"), [("v0", "start_date"), ("v1alpha1", "recorded_at"), ("v1", "start_time")]
)
def test_a_busy_type_is_counted_whole(standin, client, drops, version, field):
    standin.records.drops = drops
    standin.records.add_type("Metric/busy", "Busy", version)
    for time in TIMES:
        standin.records.add("Metric/busy", **{field: time})
    assert len(Catalog(client).dates(standin.records.types["Metric/busy"], *WEEK)) == len(TIMES)


@pytest.mark.parametrize("lasts", [timedelta(0), timedelta(days=30)])
def test_records_that_no_window_can_part_take_few_reads(lasts):
    reads, time = [], NOW - timedelta(hours=1)

    def read(start, end):
        reads.append(start)
        return [{"id": n} for n in range(4000)] if start <= time + lasts and time - lasts < end else []

    assert len(read_whole(read, *WEEK)) == 4000
    assert len(reads) < 50
