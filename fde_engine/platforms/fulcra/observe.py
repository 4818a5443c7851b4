"""Asking Fulcra what a real-data check did, since its exit code cannot show that."""

import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property

from fde_engine.documents.items import Item
from fde_engine.engagement.facts import Observation
from fde_engine.errors import FdeError
from fde_engine.fulcra.client import Json
from fde_engine.fulcra.data_catalog import Catalog
from fde_engine.platforms.fulcra import resources
from fde_engine.platforms.fulcra.data_mode import describe_observation
from fde_engine.progress import Awaiting
from fde_engine.remedies import Notice, do
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session.session import Session

WINDOWS = (1, 30, 3650)  # Days. A read looks further back only while it finds nothing.
AROUND = timedelta(days=1)  # How far before and after the run a write is looked for.


class RecordObserver:
    """Made just before the check runs. Trouble with Fulcra fails no check: it only leaves nothing observed."""

    def __init__(self, session: Session, check: Item) -> None:
        self.session = session
        self.check = check
        self.before: dict[str, set[str]] = {}
        self.watched = [self._ask(self._note_records, seen) for seen in self._cited(check)]
        self.started = datetime.now(UTC)

    def finish(self) -> tuple[Observation, ...]:
        context, began, pause = self.session.context, time.monotonic(), 0.25
        seen = [self._ask(self._count_new, one) if one.access == "write" else one for one in self.watched]
        patience = context.settings.record_wait
        if patience and _awaited(seen):
            what = f"records to arrive in {', '.join(_awaited(seen))} (FDE_RECORD_WAIT)"
            with context.progress.working(Awaiting(what, patience)) as tick:
                while _awaited(seen) and (left := began + patience - time.monotonic()) > 0:
                    time.sleep(min(pause := min(pause * 1.5, 5), left))
                    tick(b"")
                    seen = [self._ask(self._count_new, one) if _awaited([one]) else one for one in seen]
        waited = round(time.monotonic() - began, 1)
        observed = tuple(
            self._ask(self._count, one) if one.access == "read" else one.model_copy(update={"waited": waited})
            for one in seen
        )

        for one in observed:
            context.warn(f"{self.check.id} {one.access}s: {describe_observation(one)}")
        return observed

    def _cited(self, check: Item) -> Iterator[Observation]:
        engagement = self.session.engagement
        cited = [Observation(need=id, access="read") for id in check.reads]
        for seen in cited + [Observation(need=id, access="write") for id in check.writes]:
            if need := engagement.by_id.get(seen.need):
                ids = resources.type_ids(engagement, need)
                yield from (seen.model_copy(update={"data_type": id}) for id in ids)
                if not ids and resources.custom_type(need):
                    yield seen.model_copy(
                        update={
                            "trouble": COMMAND_LINE.notice(
                                Notice("it has no type yet.", do("provision", engagement.slug))
                            )
                        }
                    )

    def _ask(self, question: Callable[[Observation], Observation], seen: Observation) -> Observation:
        try:
            if not seen.trouble and seen.data_type not in self._entries:
                return seen.model_copy(update={"trouble": "the account that is signed in has no such type."})
            return seen if seen.trouble else question(seen)
        except FdeError as error:
            return seen.model_copy(update={"trouble": COMMAND_LINE.error(error)})

    def _note_records(self, seen: Observation) -> Observation:
        if seen.access == "write":
            self.before[seen.data_type] = set(self._dates(seen, 2 * AROUND, 2 * AROUND))
        return seen

    def _count_new(self, seen: Observation) -> Observation:
        """A record that was not there before may still be an older one that came late, unless its date says not."""
        dates = [
            date for id, date in self._dates(seen, AROUND, AROUND).items() if id not in self.before[seen.data_type]
        ]
        start = self.started
        new = sum(
            bool(date and date >= (start if date.microsecond else start.replace(microsecond=0))) for date in dates
        )
        return seen.model_copy(update={"records": new, "backdated": len(dates) - new})

    def _count(self, seen: Observation) -> Observation:
        for days in WINDOWS:
            if records := len(self._dates(seen, timedelta(days=days), timedelta(minutes=1))):
                break
        return seen.model_copy(update={"records": records, "days": days})

    def _dates(self, seen: Observation, back: timedelta, ahead: timedelta) -> dict[str, datetime | None]:
        now = datetime.now(UTC)
        return Catalog(self.session.context.fulcra).dates(self._entries[seen.data_type], now - back, now + ahead)

    @cached_property
    def _entries(self) -> dict[str, Json]:
        return Catalog(self.session.context.fulcra).entries()


def _awaited(seen: list[Observation]) -> list[str]:
    return [one.need for one in seen if one.access == "write" and not (one.records or one.trouble)]
