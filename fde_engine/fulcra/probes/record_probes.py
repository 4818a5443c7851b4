"""Probes of records. They share one sample, since records can take minutes to arrive."""

import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property

from fde_engine.errors import Unreachable
from fde_engine.fulcra.client import Json, Refused
from fde_engine.fulcra.data_catalog import date_of
from fde_engine.fulcra.definitions import custom_type
from fde_engine.fulcra.probes.scratch_area import Scratch, Seen

TYPE = "fde-engine doctor"
_MARK = "[fde-engine doctor --live]"
NEEDED = 1_000  # Characters, which no note of the bus exceeds.
# Each record's note length, and how many seconds back it is dated. The dates are out of order, to tell the two apart.
SAMPLE = ((64_000, 5), (16_000, 6), (4_000, 4), (NEEDED, 2), (100, 3), (101, 1))
_SHORT = {size for size, _ in SAMPLE if size < NEEDED}


class Sample:
    """A record is known by its note's start, so that a changed id or a cut note can be seen."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._sent: dict[int, Json] = {}
        self._read: list[tuple[int, Json]] = []

    def lag(self) -> Seen:
        if (lag := self._arrival()) is None:
            arrived = len(_SHORT & dict(self._read).keys())
            return Seen(False, f"{arrived} of {len(_SHORT)} short records could be read when the wait ended.")
        return Seen(True, f"New records could be read {f'after {lag:.1f} s' if lag else 'at once'}.")

    def repeats(self) -> Seen:
        copies = [row for size, row in self._rows() if size == min(_SHORT)]
        is_kept = all(row.get("id") == self._sent[size]["id"] for size, row in self._read)
        ids = "kept their ids" if is_kept else "were given other ids"
        return Seen(is_kept, f"A record sent twice was read {len(copies)} time(s), and records {ids}.")

    def order(self) -> Seen:
        given = [self._sent[size]["recorded_at"] for size in dict(self._rows())]
        orders = {"oldest first": sorted(given), "newest first": sorted(given, reverse=True)}
        order = next((name for name, dates in orders.items() if dates == given), "in no order of date")
        dates = [(date_of(row), datetime.fromisoformat(self._sent[size]["recorded_at"])) for size, row in self._read]
        moved = max(abs((kept - sent).total_seconds()) if kept else float("inf") for kept, sent in dates)
        return Seen(moved < 1, f"Records came {order}, and their dates moved by at most {moved:g} s.")

    def note_length(self) -> Seen:
        whole = {size for size, row in self._rows() if row["note"] == self._sent[size]["note"]}
        lost = ", ".join(f"{size:,}" for size in sorted(self._sent.keys() - whole))
        text = f"The longest note that came back whole had {max(whole, default=0):,} characters."
        return Seen(NEEDED in whole, text + (lost and f" Refused, cut or not yet readable: {lost}."))

    def _rows(self) -> list[tuple[int, Json]]:
        self._arrival()
        if not self._read:
            raise Unreachable("No record could be read in time.", "")
        return self._read

    def _arrival(self) -> float | None:
        if isinstance(self._outcome, Unreachable):
            raise self._outcome
        return self._outcome

    @cached_property
    def _outcome(self) -> float | Unreachable | None:
        """A failure is kept too, so that the sample is sent only once."""
        try:
            return self._take()
        except Unreachable as error:
            return error

    def _take(self) -> float | None:
        scratch, now = self._scratch, datetime.now(UTC)
        made = custom_type(
            scratch.client,
            "MomentAnnotation",
            TYPE,
            f"Scratch. {_MARK}",
            lambda row: _MARK in str(row.get("description")),
        )
        channel = made.provide().partition("/")[2]
        for size, back in SAMPLE:
            id, date = str(uuid.uuid4()), (now - timedelta(seconds=back)).isoformat()
            self._sent[size] = {"id": id, "recorded_at": date, "note": id.ljust(size, "x"), "sources": [], "tags": []}
            scratch.record_ids.add(id)
            with suppress(Refused):  # For its length. A refusal for any other cause is met again below.
                scratch.records.append(channel, self._sent[size])
        scratch.records.append(channel, self._sent[min(_SHORT)])
        sizes = {row["id"]: size for size, row in self._sent.items()}

        def have_arrived() -> bool:
            rows = scratch.records.between(channel, now - timedelta(minutes=5), now + timedelta(minutes=5))
            self._read = [(size, row) for row in rows if (size := sizes.get(str(row.get("note"))[:36]))]
            scratch.record_ids |= {str(row["id"]) for _, row in self._read if row.get("id")}
            return dict(self._read).keys() >= _SHORT  # They went last, so the longer ones have had as long.

        return scratch.until(have_arrived)
