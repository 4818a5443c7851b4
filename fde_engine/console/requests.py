"""What a person can do to a task. Each is the action that the command line calls."""

from fde_engine.actions.answer import answer_worker
from fde_engine.actions.retry import allow_retries
from fde_engine.actions.steer import cancel, steer
from fde_engine.console.contexts import Contexts
from fde_engine.console.dialog import Request
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.machine.live_folder import is_running
from fde_engine.remedies import do
from fde_engine.rules import retries, steering
from fde_engine.session.session import Session
from fde_engine.text import counted


def to_answer(contexts: Contexts, session: Session, task: Task) -> Request:
    """The selected task's question, or else the oldest."""
    waiting = session.state.open_questions
    if not waiting:
        is_on_the_bus = bool(session.state.delegated_attempts)
        raise FdeError("not-ready", "No question is open.", do("collect", session.slug) if is_on_the_bus else "")
    id = next((id for id, (attempt, _) in waiting.items() if attempt.task == task), next(iter(waiting)))
    attempt, question = waiting[id]

    def act(text: str) -> str:
        relayed = answer_worker(contexts.new(), session.slug, id, text)
        return f"The answer went to {relayed.to}." if relayed.to else f"{id} is answered.{_if_no_run(session)}"

    return Request(f"{id}, about {attempt.task}", question, act, "answer")


def to_steer(contexts: Contexts, session: Session, task: Task) -> Request:
    _require_undone(session, task)

    def act(note: str) -> str:
        steer(contexts.new(), session.slug, task.id, note)
        return f"{task} has the note.{_if_no_run(session)}"

    about = "A running worker starts again on its work so far, with this note. No attempt is spent."
    return Request(f"Steer {task}", about, act, "send")


def to_cancel(contexts: Contexts, session: Session, task: Task) -> Request:
    _require_undone(session, task)

    def act(_: str) -> str:
        cancel(contexts.new(), session.slug, task.id)
        return f"{task} is cancelled. Key r or s resumes it."

    about = "Its worker stops and its work is kept. No attempt is spent, and the other tasks go on."
    return Request(f"Cancel {task}?", about, act, "cancel it", takes_text=False)


def to_retry(contexts: Contexts, session: Session, task: Task) -> Request:
    _require_undone(session, task)
    engagement = session.engagement
    has_failed = retries.failed_attempts(engagement, task) or retries.is_exhausted(engagement, task)
    if not has_failed and task not in session.state.cancelled:
        raise FdeError("not-ready", f"{task} has not failed or been cancelled.", "")

    def act(_: str) -> str:
        allow_retries(contexts.new(), session.slug, [task.id])
        return f"{task} may be tried again.{_if_no_run(session)}"

    about = f"It gets {counted(session.engagement.local.attempt_cap, 'more attempt')}."
    return Request(f"Retry {task}?", about, act, "retry it", takes_text=False)


BY_NAME = {"answer": to_answer, "steer": to_steer, "cancel": to_cancel, "retry": to_retry}


def _require_undone(session: Session, task: Task) -> None:
    if steering.is_done(session.engagement, task):
        raise FdeError("not-ready", f"{task} is done.", "")


def _if_no_run(session: Session) -> str:
    if is_running(session.memory) or session.state.open_attempts:
        return ""
    return f" No run is going on here: start `fde-engine run {session.slug}`."
