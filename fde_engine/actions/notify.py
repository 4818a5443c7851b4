"""Telling a person, once, that an engagement has started to wait for them."""

from fde_engine.engagement.state import State
from fde_engine.git.command import git_environment
from fde_engine.hashing import digest
from fde_engine.machine.shell import run_shell
from fde_engine.rules.next_step import Step, next_step
from fde_engine.session.session import Session
from fde_engine.text import printable

TIMEOUT = 30


def notify(session: Session) -> None:
    """The message goes on stdin, never into the command, since others wrote parts of it."""
    context, command = session.context, session.context.settings.notify
    if not command:
        return
    step = next_step(session.engagement)
    wait = _name_of_wait(session.state, step)
    if wait and wait != session.memory.get("notified"):
        steps = [Step("question", id) for id in session.state.open_questions] or [step]
        worded = "\n".join(str(context.wording.step(session.engagement, one)) for one in steps)
        message = printable(f"{session.state.title} ({session.slug}) is waiting for you. {worded}\n")
        done = run_shell(command, context.folder, git_environment(), TIMEOUT, lambda _: None, message)
        if done.exit_code:
            context.warn(f"The notify command failed (exit {done.exit_code}). {done.output[-300:]}".strip())
            return
    session.memory.set("notified", wait)


def _name_of_wait(state: State, step: Step) -> str:
    """What tells one wait for a person from the next, or nothing if none is waited for. An interview is one wait."""
    if step.actor != "person":
        return ""
    if step.kind == "question":  # Other work goes on meanwhile, and only a newer question is news.
        return digest(step.kind, list(state.open_questions)[-1])
    about = "" if step.kind == "interview" else step.id
    return digest(state.visit_id, step.kind, about, len(state.attempts))
