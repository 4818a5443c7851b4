"""The workers of one run: who gets which task, and what is under way."""

import queue
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from fde_engine.engagement import reviews, spending
from fde_engine.engagement.events import AttemptEnded, AttemptStarted, Outcome
from fde_engine.engagement.snapshot import Engagement
from fde_engine.errors import FdeError
from fde_engine.operations import attempting, authoring, building, collecting, delegating, opening
from fde_engine.operations.context import Context
from fde_engine.operations.session import Session
from fde_engine.workers.protocol import Delegate, Worker

REST = timedelta(minutes=15)  # For a worker that is out of quota.


class Crew:
    def __init__(self, context: Context, slug: str, workers: Sequence[Worker | Delegate], jobs: int | None) -> None:
        self.context = context
        self.slug = slug
        self.is_hired = bool(workers)
        self._hired = list(workers)
        self._rests_until: dict[str, float] = {}
        self._warned = False
        self.jobs = jobs or max(1, sum(isinstance(worker, Delegate) for worker in workers))
        self._running: set[str] = set()
        self._ended: queue.Queue[tuple[AttemptStarted, Outcome | BaseException]] = queue.Queue()

    @property
    def workers(self) -> list[Worker | Delegate]:
        return [worker for worker in self._hired if self._rests_until.get(worker.name, 0) <= time.time()]

    @property
    def is_at_hand(self) -> bool:
        """Whether work is done on this machine, so that an interview can wait for it."""
        return bool(self.workers) and not any(isinstance(worker, Delegate) for worker in self.workers)

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def take_in(self, session: Session) -> bool:
        """Judge what a killed run left submitted, and what came back over the bus. Say whether there was any."""
        for attempt in session.state.open_attempts:
            started = attempt.started
            if attempt.submitted and session.repo and not started.ticket and started.attempt not in self._running:
                building.judge(self.context, self.slug, started, session.repo)
                return True
        news = collecting.collect(session)
        for item in news:
            if item.what == "quota":
                self._rest(f"bus:{item.agent}")
        return bool(news)

    def hand_out(self, session: Session, tasks: Sequence[str]) -> bool:
        """Start as many as there is room for, and say whether the journal has moved on."""
        tasks = tasks[: max(0, self.jobs - len(session.state.open_attempts))]
        if not (tasks and self.workers) or attempting.is_over_budget(session):
            return False
        self._warn_of_unknown_cost(session)
        local = []
        with opening.edit(self.context, self.slug) as now:
            if now.journal.heads != session.journal.heads:
                return True
            for task in tasks:
                worker = self._choose(now.engagement, task)
                if isinstance(worker, Delegate):
                    delegating.hand_out(now, task, worker.agent)
                else:
                    local.append((attempting.starting(now, task, worker.name), worker))
                    now.record(local[-1][0])
        for attempt, worker in local:
            self._running.add(attempt.attempt)
            if self.jobs == 1:
                self._work(now, attempt, worker)
                self.wait(None)
            else:
                threading.Thread(target=self._work, args=(now, attempt, worker), daemon=True).start()
        return True

    def wait(self, timeout: float | None) -> None:
        """Until an attempt ends. Its error, if it met one, is raised here."""
        with suppress(queue.Empty):
            attempt, outcome = self._ended.get(timeout=timeout)
            self._running.remove(attempt.attempt)
            if isinstance(outcome, FdeError) and outcome.code == "worker-missing":
                self._dismiss(attempt, outcome)
            elif isinstance(outcome, BaseException):
                raise outcome
            if outcome == "quota":
                self._rest(attempt.worker)

    def drain(self) -> None:
        while self._running:
            with suppress(FdeError):
                self.wait(None)

    def _work(self, session: Session, attempt: AttemptStarted, worker: Worker) -> None:
        outcome: Outcome | BaseException
        try:
            if attempt.base and (repo := session.repo):
                code = building.write_code(session, attempt, worker, repo)
                outcome = building.submit(self.context, self.slug, attempt, code, repo)
            else:
                report, written = authoring.write_document(session, attempt.task, worker)
                outcome = authoring.submit(self.context, self.slug, attempt, report, written)
        except BaseException as error:  # noqa: BLE001 - raised again by `wait`, in the run's own thread
            outcome = error
        self._ended.put((attempt, outcome))

    def _rest(self, name: str) -> None:
        self._rests_until[name] = time.time() + REST.total_seconds()

    def _dismiss(self, attempt: AttemptStarted, error: FdeError) -> None:
        """A worker that cannot start gives way to the next, and is an error if it was the last."""
        self._hired = [worker for worker in self._hired if worker.name != attempt.worker]
        with opening.edit(self.context, self.slug) as now:
            now.record(AttemptEnded(attempt=attempt.attempt, outcome="unstarted"))
        if not self.workers:
            raise error
        self.context.progress.say(f"{error.message} {error.hint} Going on with {self.workers[0].name}.")

    def _warn_of_unknown_cost(self, session: Session) -> None:
        unpriced = spending.total(spending.counted(session.state)).unpriced
        if self.context.settings.budget is not None and unpriced and not self._warned:
            self._warned = True
            self.context.progress.say(f"The cost of {unpriced} attempt(s) is unknown, so the budget does not count it.")

    def _choose(self, engagement: Engagement, task: str) -> Worker | Delegate:
        """The first in the fall-back order, except that agents on the bus share the load.

        Requested changes go back to their author, and a worker who let work lapse comes last.
        """
        lapses, author = self._lapses(engagement), Delegate(reviews.author(engagement, task).agent)
        if reviews.objections(engagement, task) and author in self.workers and not lapses[author.name]:
            return author
        held = Counter(attempt.started.worker for attempt in engagement.state.open_attempts)
        ranked = sorted(self.workers, key=lambda worker: lapses[worker.name])
        if not isinstance(ranked[0], Delegate):
            return ranked[0]
        agents = (worker for worker in ranked if isinstance(worker, Delegate))
        return min(agents, key=lambda worker: (lapses[worker.name], held[worker.name]))

    def _lapses(self, engagement: Engagement) -> Counter[str]:
        """For each worker, its leases that ran out and its refusals for quota since it last did work."""
        counts: Counter[str] = Counter()
        for attempt in engagement.state.attempts.values():
            recent = datetime.now(UTC) - datetime.fromisoformat(attempt.at) < REST
            if attempt.ended and (
                attempt.started.visit == engagement.state.visit_id if attempt.started.ticket else recent
            ):
                lapsed = attempt.ended.outcome in ("expired", "quota")
                counts[attempt.started.worker] = counts[attempt.started.worker] + 1 if lapsed else 0
        return counts
