"""Asking Fulcra what a real-data check did, since its exit code cannot show that."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal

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
    """It is made just before the check runs. Trouble with Fulcra fails no check: it only leaves nothing observed."""

    def __init__(self, session: Session, check: Item) -> None:
        self._session = session
        self._check = check
        self._ids_before: dict[str, set[str]] = {}  # By data type.
        self._reads = [self._ask(seen) for seen in self._cited(check.reads, "read")]
        self._writes = [self._ask(seen, self._note_existing) for seen in self._cited(check.writes, "write")]
        self._started = datetime.now(UTC)

    def finish(self) -> tuple[Observation, ...]:
        writes = self._await_writes()
        reads = [self._ask(seen, self._count_recent) for seen in self._reads]
        for seen in reads + writes:
            self._session.context.warn(f"{self._check.id} {seen.access}s: {describe_observation(seen)}")
        return (*reads, *writes)

    def _cited(self, need_ids: tuple[str, ...], access: Literal["read", "write"]) -> list[Observation]:
        """An empty observation for each data type of these needs."""
        engagement = self._session.engagement
        cited = []
        for need_id in need_ids:
            need = engagement.by_id.get(need_id)
            if need is None:
                continue
            type_ids = resources.type_ids(engagement, need)
            cited += [Observation(need=need_id, access=access, data_type=type_id) for type_id in type_ids]
            if not type_ids and resources.custom_type(need):
                trouble = COMMAND_LINE.notice(Notice("it has no type yet.", do("provision", engagement.slug)))
                cited.append(Observation(need=need_id, access=access, trouble=trouble))
        return cited

    def _await_writes(self) -> list[Observation]:
        """Records become readable after a delay, so each type is asked again until it has one or the wait is over."""
        context = self._session.context
        patience, began = context.settings.record_wait, time.monotonic()
        writes = [self._ask(seen, self._count_new) for seen in self._writes]
        awaited = [seen.need for seen in writes if _is_awaited(seen)]
        if patience and awaited:
            what = f"records to arrive in {', '.join(awaited)} (FDE_RECORD_WAIT)"
            with context.progress.working(Awaiting(what, patience)) as tick:
                pause = 0.25
                while any(map(_is_awaited, writes)):
                    left = began + patience - time.monotonic()
                    if left <= 0:
                        break
                    pause = min(pause * 1.5, 5)
                    time.sleep(min(pause, left))
                    tick(b"")
                    writes = [self._ask(seen, self._count_new) if _is_awaited(seen) else seen for seen in writes]
        waited = round(time.monotonic() - began, 1)
        return [seen.model_copy(update={"waited": waited}) for seen in writes]

    def _ask(self, seen: Observation, question: Callable[[Observation], Observation] | None = None) -> Observation:
        """Check that the account has the type, and put any question about it. A failure becomes its `trouble`."""
        if seen.trouble:
            return seen
        try:
            if seen.data_type in self._entries:
                return question(seen) if question else seen
            trouble = "the account that is signed in has no such type."
        except FdeError as error:
            trouble = COMMAND_LINE.error(error)
        return seen.model_copy(update={"trouble": trouble})

    def _note_existing(self, seen: Observation) -> Observation:
        self._ids_before[seen.data_type] = set(self._dates(seen, 2 * AROUND, 2 * AROUND))
        return seen

    def _count_new(self, seen: Observation) -> Observation:
        """A record that has appeared counts only if it is dated during the run. It may be an older one that is late."""
        ids_before = self._ids_before[seen.data_type]
        appeared = [date for id, date in self._dates(seen, AROUND, AROUND).items() if id not in ids_before]
        new = [date for date in appeared if date and self._is_during_run(date)]
        return seen.model_copy(update={"records": len(new), "backdated": len(appeared) - len(new)})

    def _is_during_run(self, date: datetime) -> bool:
        """A date in whole seconds may have been rounded down, so it is compared with the start in whole seconds."""
        start = self._started if date.microsecond else self._started.replace(microsecond=0)
        return date >= start

    def _count_recent(self, seen: Observation) -> Observation:
        for days in WINDOWS:
            records = len(self._dates(seen, timedelta(days=days), timedelta(minutes=1)))
            if records:
                break
        return seen.model_copy(update={"records": records, "days": days})

    def _dates(self, seen: Observation, back: timedelta, ahead: timedelta) -> dict[str, datetime | None]:
        now = datetime.now(UTC)
        return Catalog(self._session.context.fulcra).dates(self._entries[seen.data_type], now - back, now + ahead)

    @cached_property
    def _entries(self) -> dict[str, Json]:
        return Catalog(self._session.context.fulcra).entries()


def _is_awaited(write: Observation) -> bool:
    return not write.records and not write.trouble
