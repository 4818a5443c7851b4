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
_REPEATED = min(_SHORT)  # This record is sent twice.
_ID_LENGTH = 36


class Sample:
    """Each record's note starts with its id, so it is recognised even if Fulcra changes the id or cuts the note."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._sent: dict[int, Json] = {}  # By the length of the note.
        self._read: list[tuple[int, Json]] = []  # The same lengths, each with a row that came back.

    def lag(self) -> Seen:
        lag = self._arrival()
        if lag is None:
            arrived = len(_SHORT & self._sizes_read())
            return Seen(False, f"{arrived} of {len(_SHORT)} short records could be read when the wait ended.")
        when = f"after {lag:.1f} s" if lag else "at once"
        return Seen(True, f"New records could be read {when}.")

    def repeats(self) -> Seen:
        copies = [row for size, row in self._rows() if size == _REPEATED]
        is_kept = all(row.get("id") == self._sent[size]["id"] for size, row in self._read)
        ids = "kept their ids" if is_kept else "were given other ids"
        return Seen(is_kept, f"A record sent twice was read {len(copies)} time(s), and records {ids}.")

    def order(self) -> Seen:
        sizes = dict.fromkeys(size for size, _ in self._rows())
        dates = [self._sent[size]["recorded_at"] for size in sizes]
        if dates == sorted(dates):
            order = "oldest first"
        elif dates == sorted(dates, reverse=True):
            order = "newest first"
        else:
            order = "in no order of date"
        moved = max(_seconds_moved(self._sent[size], row) for size, row in self._read)
        return Seen(moved < 1, f"Records came {order}, and their dates moved by at most {moved:g} s.")

    def note_length(self) -> Seen:
        whole = {size for size, row in self._rows() if row["note"] == self._sent[size]["note"]}
        lost = ", ".join(f"{size:,}" for size in sorted(self._sent.keys() - whole))
        text = f"The longest note that came back whole had {max(whole, default=0):,} characters."
        if lost:
            text += f" Refused, cut or not yet readable: {lost}."
        return Seen(NEEDED in whole, text)

    def _sizes_read(self) -> set[int]:
        return {size for size, _ in self._read}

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
        """The seconds until the sample could be read. A failure is kept too, so that it is sent only once."""
        try:
            channel, now = self._channel(), datetime.now(UTC)
            self._send(channel, now)
            return self._scratch.until(lambda: self._has_arrived(channel, now))
        except Unreachable as error:
            return error

    def _channel(self) -> str:
        def is_it(row: Json) -> bool:
            return _MARK in str(row.get("description"))

        made = custom_type(self._scratch.client, "MomentAnnotation", TYPE, f"Scratch. {_MARK}", is_it)
        return made.provide().removeprefix("MomentAnnotation/")

    def _send(self, channel: str, now: datetime) -> None:
        for size, back in SAMPLE:
            id, date = str(uuid.uuid4()), (now - timedelta(seconds=back)).isoformat()
            self._sent[size] = {"id": id, "recorded_at": date, "note": id.ljust(size, "x"), "sources": [], "tags": []}
            self._scratch.record_ids.add(id)
            with suppress(Refused):  # The note may be too long. A refusal for any other cause is met again below.
                self._scratch.records.append(channel, self._sent[size])
        self._scratch.records.append(channel, self._sent[_REPEATED])

    def _has_arrived(self, channel: str, now: datetime) -> bool:
        size_by_id = {row["id"]: size for size, row in self._sent.items()}
        rows = self._scratch.records.between(channel, now - timedelta(minutes=5), now + timedelta(minutes=5))
        self._read = []
        for row in rows:
            if size := size_by_id.get(str(row.get("note"))[:_ID_LENGTH]):
                self._read.append((size, row))
        self._scratch.record_ids |= {str(row["id"]) for _, row in self._read if row.get("id")}
        return self._sizes_read() >= _SHORT  # The short ones went last, so the longer ones have had as long.


def _seconds_moved(sent: Json, read: Json) -> float:
    kept = date_of(read)
    if kept is None:
        return float("inf")
    return abs((kept - datetime.fromisoformat(sent["recorded_at"])).total_seconds())
