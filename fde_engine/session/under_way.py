"""The attempts that the journal holds open, and what this machine knows of each."""

import time
from typing import Any, Literal, NamedTuple

from fde_engine.engagement.facts import Usage
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.machine.live_folder import LiveFolder, LiveState, is_running
from fde_engine.remedies import Action, Notice, Remedy, do
from fde_engine.render.wording import WordedStep
from fde_engine.rules.next_step import next_step
from fde_engine.session.session import Session

# Dead: its process on this machine has ended. Elsewhere: another machine began it, and only that one can tell.
Liveness = Literal["live", "dead", "delegated", "elsewhere"]


class UnderWay(NamedTuple):
    attempt: Attempt
    liveness: Liveness
    folder: LiveFolder
    state: LiveState | None  # None unless this machine has had it in hand.

    @property
    def doing(self) -> str:
        if self.liveness == "live":
            return self.state.doing if self.state else "starting"
        if self.liveness == "dead":
            return "its run has died"
        return f"with {self.attempt.agent}, {'on the bus' if self.liveness == 'delegated' else 'on another machine'}"

    @property
    def usage(self) -> Usage:
        """What is known so far. Until its worker has finished, the journal holds none of it."""
        if self.attempt.submitted or not self.state:
            return self.attempt.usage
        seconds = round(time.time() - self.state.began, 1) if self.liveness == "live" else None
        return self.state.usage.model_copy(update={"seconds": seconds})

    def as_json(self) -> dict[str, Any]:
        return {
            "attempt": self.attempt.id,
            "task": self.attempt.task.id,
            "worker": self.attempt.started.worker,
            "since": self.attempt.at,
            "state": self.liveness,
            "doing": self.doing,
            **self.usage.model_dump(mode="json"),
        }


def under_way(session: Session) -> list[UnderWay]:
    """This asks nothing of the store, so it can be called again and again on one session."""
    found = []
    for attempt in session.state.open_attempts:
        folder = LiveFolder.of(session.memory, attempt.id)
        state = folder.state()
        found.append(UnderWay(attempt, _liveness(session, attempt, folder, state), folder, state))
    return found


def _liveness(session: Session, attempt: Attempt, folder: LiveFolder, state: LiveState | None) -> Liveness:
    if folder.is_live:
        return "live"
    if attempt.is_delegated:
        return "delegated"
    if is_running(session.memory):  # A run takes up or ends every open attempt, so this one is about to begin or end.
        return "live"
    is_from_here = state or (attempt.submitted and session.repo and session.repo.has(attempt.submitted.commit))
    return "dead" if is_from_here else "elsewhere"


def next_words(session: Session) -> WordedStep:
    """The next step. While workers here are on it, it is nobody's to take."""
    step = next_step(session.engagement)
    worded = session.context.wording.step(session.engagement, step)
    if step.actor == "author" and (busy := busy_sentence(session)):
        return worded._replace(summary=busy, command="")
    return worded


def busy_sentence(session: Session) -> str:
    live = _tasks(session, "live")
    return f"A run on this machine is at work on {live}." if live else ""


def run_notices(session: Session) -> list[Notice]:
    """Why work has stopped, and how it goes on."""
    notices = [cancelled_notice(session.slug, task) for task in session.state.cancelled]
    if dead := _tasks(session, "dead"):
        message = f"The run that was at work on {dead} has died. The next one starts from what was done."
        notices.append(Notice(message, do("continue", session.slug)))
    return notices


def cancelled_notice(slug: str, task: Task) -> Notice:
    remedy = Remedy("", Action("retry", slug, task.id), Action("steer", slug, task.id))
    return Notice(f"{task} is cancelled, and is not handed out until it is retried or steered.", remedy)


def _tasks(session: Session, liveness: Liveness) -> str:
    return ", ".join(one.attempt.task.id for one in under_way(session) if one.liveness == liveness)
