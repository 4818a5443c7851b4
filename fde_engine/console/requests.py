"""What a person can do to a task. Each is the action that the command line calls, which also has the last word."""

from fde_engine.actions.answer import answer_worker
from fde_engine.actions.retry import allow_retries
from fde_engine.actions.steer import cancel, steer
from fde_engine.console.dialog import Request
from fde_engine.console.task_rows import DONE, Row
from fde_engine.errors import FdeError
from fde_engine.machine.live_folder import is_running
from fde_engine.remedies import Action, do
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session.context import Context
from fde_engine.session.session import Session
from fde_engine.text import counted


def to_answer(session: Session, row: Row) -> Request:
    """The selected task's question, or else the oldest."""
    waiting = session.state.open_questions
    if not waiting and row.state == "blocked":
        raise FdeError("not-ready", f"The question about {row.task} is still on the bus.", do("collect", session.slug))
    if not waiting:
        raise FdeError("not-ready", "No worker has a question.", "")
    id = next((id for id, (attempt, _) in waiting.items() if attempt.task == row.task), next(iter(waiting)))
    attempt, question = waiting[id]

    def act(context: Context, text: str) -> str:
        relayed = answer_worker(context, session.slug, id, text)
        return f"The answer went to {relayed.to}." if relayed.to else f"{id} is answered.{_if_no_run(session)}"

    return Request(f"{id}, about {attempt.task}", question, act, "answer")


def to_steer(session: Session, row: Row) -> Request:
    _require_undone(row)

    def act(context: Context, note: str) -> str:
        steer(context, session.slug, row.task.id, note)
        return f"The note for {row.task} is recorded.{_if_no_run(session)}"

    about = "A running worker starts again on its work so far, with this note. No attempt is spent."
    return Request(f"Steer {row.task}", about, act, "send")


def to_cancel(session: Session, row: Row) -> Request:
    _require_undone(row)

    def act(context: Context, _: str) -> str:
        cancel(context, session.slug, row.task.id)
        return f"{row.task} is cancelled."

    about = "Its worker stops and its work is kept. No attempt is spent, and the other tasks go on."
    return Request(f"Cancel {row.task}?", about, act, "cancel it", takes_text=False)


def to_retry(session: Session, row: Row) -> Request:
    if row.state not in ("failed", "stuck", "cancelled"):
        raise FdeError("not-ready", f"{row.task} has not failed or been cancelled.", "")

    def act(context: Context, _: str) -> str:
        allow_retries(context, session.slug, [row.task.id])
        return f"{row.task} may be tried again.{_if_no_run(session)}"

    about = f"It may then have {counted(session.context.settings.attempts, 'more attempt')}."
    return Request(f"Retry {row.task}?", about, act, "retry it", takes_text=False)


BY_NAME = {"answer": to_answer, "steer": to_steer, "cancel": to_cancel, "retry": to_retry}


def _require_undone(row: Row) -> None:
    if row.state in DONE:
        raise FdeError("not-ready", f"{row.task} is done.", "")


def _if_no_run(session: Session) -> str:
    if is_running(session.memory) or session.state.open_attempts:
        return ""
    command = COMMAND_LINE.reference(Action("continue", session.slug))
    return f" No run is going on here: start {command}."
