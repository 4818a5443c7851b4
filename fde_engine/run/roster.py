"""The workers of one run: which can be used now, and which gets a task."""

import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Outcome
from fde_engine.engagement.tasks import Task
from fde_engine.rules import reviews
from fde_engine.session.context import Context
from fde_engine.workers.protocol import Delegate, Worker
from fde_engine.workers.routing import by_headroom

REST = timedelta(minutes=15)  # How long a worker that is out of quota is left alone.
SHORT_RESTS = 4  # After so many outages in a row, a worker rests that long too, and a run no longer waits for it.


class Roster:
    def __init__(self, workers: Sequence[Worker | Delegate], outage_rest: float) -> None:
        self._workers = list(workers)
        self._rests_until: dict[str, float] = {}
        self._outage_rest = outage_rest
        self._outages: Counter[str] = Counter()  # By worker, those in a row.

    @property
    def available(self) -> list[Worker | Delegate]:
        return [worker for worker in self._workers if self._rests_until.get(worker.name, 0) <= time.time()]

    @property
    def is_local(self) -> bool:
        """Whether work is done on this machine, so that an interview can wait for it."""
        return bool(self.available) and not any(isinstance(worker, Delegate) for worker in self.available)

    @property
    def has_outage(self) -> bool:
        return any(self._outages[worker.name] for worker in self._workers)

    @property
    def short_wait(self) -> float:
        """If every worker rests, the seconds until one is back from a short rest. Otherwise, or with none, zero."""
        if self.available:
            return 0
        soon = [worker.name for worker in self._workers if 0 < self._outages[worker.name] <= SHORT_RESTS]
        return min((max(0.01, self._rests_until[name] - time.time()) for name in soon), default=0)

    def note(self, name: str, outcome: Outcome | str) -> None:
        """Take in how a worker's attempt ended, here or on the bus."""
        now = time.time()
        if outcome != "outage":
            del self._outages[name]
        if outcome == "quota":
            self._rests_until[name] = now + REST.total_seconds()
        elif outcome == "outage" and self._rests_until.get(name, 0) <= now:  # Parallel tasks meet the same outage.
            self._outages[name] += 1
            count = self._outages[name]
            rest = self._outage_rest * 2 ** (count - 1) if count <= SHORT_RESTS else REST.total_seconds()
            self._rests_until[name] = now + rest

    def drop(self, name: str) -> None:
        self._workers = [worker for worker in self._workers if worker.name != name]

    def choose(self, context: Context, engagement: Engagement, task: Task) -> Worker | Delegate:
        """The first by headroom and then in the fall-back order, except that agents on the bus share the load.

        Requested changes go back to their author, and a worker who let work lapse comes last.
        """
        with_room, without = by_headroom(context, self.available)
        candidates = with_room or without
        lapses = _lapses(engagement)
        author = Delegate(reviews.author(engagement, task).agent)
        if reviews.objections(engagement, task) and author in candidates and not lapses[author.name]:
            return author
        ranked = sorted(candidates, key=lambda worker: lapses[worker.name])
        if not isinstance(ranked[0], Delegate):
            return ranked[0]
        held = Counter(attempt.started.worker for attempt in engagement.state.open_attempts)
        agents = (worker for worker in ranked if isinstance(worker, Delegate))
        return min(agents, key=lambda worker: (lapses[worker.name], held[worker.name]))


def _lapses(engagement: Engagement) -> Counter[str]:
    """For each worker, its leases that ran out and its refusals for quota since it last did work."""
    counts: Counter[str] = Counter()
    for attempt in engagement.state.attempts.values():
        if attempt.is_delegated:
            still_counts = attempt.started.visit == engagement.state.visit_id
        else:
            still_counts = datetime.now(UTC) - datetime.fromisoformat(attempt.at) < REST
        if not (attempt.ended and still_counts):
            continue
        if attempt.outcome in ("expired", "quota"):
            counts[attempt.started.worker] += 1
        else:
            counts[attempt.started.worker] = 0
    return counts
