"""Following the store. A look that finds nothing new asks one thing of a remote store."""

import time
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import NamedTuple

from fde_engine.actions.list_engagements import read_cards, runs_here, waits_on
from fde_engine.coord import tickets
from fde_engine.delegation.tasks import Holding, holdings
from fde_engine.documents.catalog import STATE_FILE
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.session import Session
from fde_engine.session.views import Card
from fde_engine.store import layout
from fde_engine.store.journal.journal import Journal
from fde_engine.store.protocol import Listing

_MACHINE_SECONDS = 5  # How often to look for a commit, or a grant of trust, on this machine.

Sign = Callable[[], object]  # One request, whose answer changes when there is something new to read.


class Snapshot(NamedTuple):
    session: Session  # It is shared between threads, and is only for reading.
    delegated: dict[str, Holding]  # By task.


class EngagementFollower:
    def __init__(self, new_context: Callable[[], Context], slug: str) -> None:
        self._new_context = new_context
        self._slug = slug
        self._store = new_context().store
        self._snapshot: Snapshot | None = None
        self._signs: dict[Sign, object] = {}  # Each with its answer from just before the snapshot was read.
        self._turns = count()
        self._machine_seen = 0.0

    def look(self) -> Snapshot:
        """The same snapshot is returned until something changes. After an error, all is read again."""
        snapshot, self._snapshot = self._snapshot, None
        if snapshot is None or any(sign() != self._signs[sign] for sign in self._signs_due()):
            snapshot = self._read()
        elif time.monotonic() - self._machine_seen > _MACHINE_SECONDS:
            snapshot = self._with_this_machine(snapshot)
        if not snapshot.session.engagement.local.faults and not snapshot.session.offline:
            self._snapshot = snapshot  # What is missing may be mended with no sign of it.
        return snapshot

    def _signs_due(self) -> list[Sign]:
        """A folder is near, so all are asked. Elsewhere every other look asks the first, and the rest take turns."""
        signs = list(self._signs)
        if self._store.root:
            return signs
        turn, is_for_the_rest = divmod(next(self._turns), 2)
        first, *rest = signs
        return [rest[turn % len(rest)]] if is_for_the_rest else [first]

    def _read(self) -> Snapshot:
        # engagement.md names the journal's heads, and is never behind as a listing may be. But a writer that is
        # killed leaves its event without it, so the events are listed too.
        state_file = partial(self._store.read, f"{layout.ENGAGEMENTS}/{self._slug}/{STATE_FILE}")
        self._signs = self._ask([state_file, Journal(self._store, self._slug).listing])
        context = self._new_context()
        session = open_to_read(context, self._slug)
        self._machine_seen = time.monotonic()
        if session.offline or not session.state.delegated_attempts:
            return Snapshot(session, {})
        self._signs |= self._ask(self._signs_of_the_bus(session))
        return Snapshot(session, {holding.task: holding for holding in holdings(session) if holding.ticket})

    def _signs_of_the_bus(self, session: Session) -> list[Sign]:
        """An agent claims, blocks and finishes its ticket beside the journal. A folder's listing has no versions."""
        attempts = [attempt.started for attempt in session.state.delegated_attempts]
        if self._store.root:
            return [partial(tickets.read, session.context.team(started.team), started.ticket) for started in attempts]
        teams = {started.team for started in attempts}
        return [partial(self._store.listing, session.context.team(name).path("task")) for name in teams]

    def _ask(self, signs: list[Sign]) -> dict[Sign, object]:
        return dict(zip(signs, self._store.each(lambda sign: sign(), signs), strict=True))

    def _with_this_machine(self, snapshot: Snapshot) -> Snapshot:
        self._machine_seen = time.monotonic()
        session = snapshot.session.copy_for(snapshot.session.context)
        if session.engagement.local == snapshot.session.engagement.local:
            return snapshot
        return snapshot._replace(session=session)


class ListFollower:
    def __init__(self, new_context: Callable[[], Context]) -> None:
        self._new_context = new_context
        self._index: Listing | None = None
        self._cards: list[Card] = []

    def look(self) -> list[Card]:
        """A folder's listing has no versions, so its cards are always read."""
        context = self._new_context()
        earlier, self._index = self._index, None
        index = context.store.listing(layout.INDEX)
        if context.store.root or index != earlier:
            self._cards = read_cards(context)
        self._index = index
        runs = runs_here(context, self._cards)
        return [card.model_copy(update={"waiting_on": waits_on(card, runs)}) for card in self._cards]
