"""The attempts of one run: starting them, and waiting for those that are under way."""

import queue
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from fde_engine.attempts.attempt import carry_out, new_attempt
from fde_engine.attempts.commands.variables import missing_variables, require_variables_for
from fde_engine.attempts.do_work import do_work
from fde_engine.attempts.finished_work import finished_work
from fde_engine.attempts.listener import Listener
from fde_engine.attempts.plan_watch import changes_under, stop_if_plan_changed
from fde_engine.delegation.collect import collect
from fde_engine.delegation.delegate import delegate_task
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import AttemptEnded, Outcome
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.remedies import Notice
from fde_engine.rules import cost
from fde_engine.run.roster import Roster
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Delegate, Worker


class Scheduler:
    def __init__(self, context: Context, slug: str, workers: Sequence[Worker | Delegate], jobs: int | None) -> None:
        self.context = context
        self.slug = slug
        self.has_workers = bool(workers)
        agents = [worker for worker in workers if isinstance(worker, Delegate)]
        self.jobs = jobs or len(agents) or 1
        self.roster = Roster(workers, context.settings.outage_rest)
        self._listener = Listener()
        self._has_warned_of_cost = False
        self._has_warned_of_variables = False
        self._running: dict[str, Session] = {}  # By attempt, the engagement as it was at the start.
        self._ended: queue.Queue[tuple[Attempt, Outcome | BaseException]] = queue.Queue()

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def is_over_budget(self, session: Session) -> bool:
        left = cost.budget_left(session.state, self.context.settings.budget)
        return left is not None and left <= 0

    def plan_changed_under_a_worker(self, session: Session) -> bool:
        return any(changes_under(then, session, then.state.attempts[id]) for id, then in self._running.items())

    def take_in(self, session: Session) -> bool:
        """Judge what an earlier run left, and what came back over the bus. Say whether there was any."""
        for attempt in session.state.open_attempts:
            is_orphan = not attempt.is_delegated and attempt.id not in self._running
            if is_orphan and _take_up(session, attempt, self._listener):
                return True
        news = collect(session)
        for item in news:
            self.roster.note(Delegate(item.to).name, item.what)
        return bool(news)

    def hand_out(self, session: Session, tasks: Sequence[Task]) -> bool:
        """Start as many tasks as there is room for, and say whether the journal has moved on."""
        room = max(0, self.jobs - len(session.state.open_attempts))
        tasks = tasks[:room]
        if not tasks or not self.roster.available or self.is_over_budget(session):
            return False
        self._warn_of_unknown_cost(session)
        self._check_variables(session.engagement, tasks)
        with open_to_edit(self.context, self.slug) as now:
            if now.journal.heads != session.journal.heads:  # The tasks were chosen from a state that has passed.
                return True
            local = self._assign(now, tasks)
        for attempt, worker in local:
            self._start(now, attempt, worker)
        return True

    def _assign(self, session: Session, tasks: Sequence[Task]) -> list[tuple[Attempt, Worker]]:
        """Record an attempt at each task, and return those that this machine is to carry out."""
        local = []
        for task in tasks:
            worker = self.roster.choose(self.context, session.engagement, task)
            if isinstance(worker, Delegate):
                delegate_task(session, task, worker.agent)
            else:
                started = new_attempt(session, task, worker.name)
                session.record(started)
                local.append((session.state.attempts[started.attempt], worker))
        return local

    def _start(self, session: Session, attempt: Attempt, worker: Worker) -> None:
        """With one job the work is done in the run's own thread, where Ctrl-C reaches it."""
        self._running[attempt.id] = session
        if self.jobs == 1:
            self._work(session, attempt, worker)
            self.wait(None)
        else:
            threading.Thread(target=self._work, args=(session, attempt, worker), daemon=True).start()

    def wait(self, timeout: float | None) -> None:
        """Wait until an attempt ends. Its error, if it met one, is raised here."""
        try:
            attempt, outcome = self._ended.get(timeout=timeout)
        except queue.Empty:
            return
        at_start = self._running.pop(attempt.id)
        if isinstance(outcome, FdeError) and outcome.code == "worker-missing":
            self._dismiss(at_start, attempt, outcome)
        elif isinstance(outcome, BaseException):
            raise outcome
        else:
            self.roster.note(attempt.started.worker, outcome)

    def wait_for_news(self, session: Session) -> None:
        """Wait until an attempt ends, or a person does something that may let another task go out."""
        running = len(self._running)
        while len(self._running) == running and not self._listener.has_news(session):
            self.wait(0.2)

    def interrupt(self) -> None:
        """Stop every worker, and wait until its work is stored. A second Ctrl-C leaves that to the next run."""
        self._listener.is_interrupted = True
        if self.jobs > 1 and self._running:
            self.context.warn("Stopping the workers, and keeping their work.")
            self.drain()

    def drain(self) -> None:
        """Wait for every running attempt, whatever becomes of it."""
        while self._running:
            with suppress(FdeError):
                self.wait(None)

    def _work(self, session: Session, attempt: Attempt, worker: Worker) -> None:
        outcome: Outcome | BaseException
        try:
            work = partial(do_work, session, attempt, worker, session.repo)
            outcome = carry_out(session, attempt, work, self._listener)
        except BaseException as error:  # noqa: BLE001 - raised again by `wait`, in the run's own thread
            outcome = error
        self._ended.put((attempt, outcome))

    def _dismiss(self, at_start: Session, attempt: Attempt, error: FdeError) -> None:
        """A worker that cannot start gives way to the next, and is an error if it was the last."""
        self.roster.drop(attempt.started.worker)
        with open_to_edit(self.context, self.slug) as now:
            stop_if_plan_changed(at_start, now, attempt)
            now.record(AttemptEnded(attempt=attempt.id, outcome="unstarted"))
        is_one_due_back = bool(self.roster.short_wait)
        available = self.roster.available
        if not (available or is_one_due_back):
            raise error
        successor = available[0].name if available else "the worker that is resting"
        self.context.progress.tell(Notice(error.message, error.remedy.plus(f"Going on with {successor}.")))

    def _warn_of_unknown_cost(self, session: Session) -> None:
        unpriced = cost.total(cost.counted(session.state)).unpriced
        if self.context.settings.budget is not None and unpriced and not self._has_warned_of_cost:
            self._has_warned_of_cost = True
            self.context.warn(f"The cost of {unpriced} attempt(s) is unknown, so the budget does not count it.")

    def _check_variables(self, engagement: Engagement, tasks: Sequence[Task]) -> None:
        """A variable that only later work needs does not hold these tasks up, but it is named before they start."""
        for task in tasks:
            require_variables_for(engagement, task)
        missing = missing_variables(engagement.items("VM"))
        if missing and any(task.is_code for task in tasks) and not self._has_warned_of_variables:
            self._has_warned_of_variables = True
            self.context.warn(f"The run will stop where it needs a variable that is not set: {missing}.")


def _take_up(session: Session, attempt: Attempt, listener: Listener) -> bool:
    """Carry on with an attempt whose worker finished in an earlier run, and say whether it is one."""
    if attempt.submitted and session.repo:
        carry_out(session, attempt, get_work=None, listener=listener)
        return True
    if work := finished_work(session, attempt, session.repo):
        carry_out(session, attempt, lambda: work, listener)
        return True
    return False
