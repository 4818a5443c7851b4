"""Reading all the records of a period. Fulcra cuts an answer near 4,000 records, with no sign of it and no cursor."""

from collections.abc import Callable
from datetime import datetime, timedelta

from fde_engine.fulcra.client import Json

_PERHAPS_CUT = 3500  # The cap is undocumented, so this leaves a margin.

Read = Callable[[datetime, datetime], list[Json]]


def read_whole(read: Read, start: datetime, end: datetime) -> list[Json]:
    """The records in any order, and perhaps with repeats. It does not matter which ones a cut answer lacks."""
    return _completed(read, start, end, read(start, end))


def _completed(read: Read, start: datetime, end: datetime, records: list[Json]) -> list[Json]:
    half = timedelta(seconds=(end - start).total_seconds() // 2)  # One version of the API takes only whole seconds.
    if len(records) < _PERHAPS_CUT or not half:
        return records
    middle = end - half
    earlier, later = read(start, middle), read(middle, end)
    if earlier == later:  # These records span the period, so no narrower one has fewer.
        return records
    return _completed(read, start, middle, earlier) + _completed(read, middle, end, later)
