"""Telling a person, once, that an engagement has started to wait for them."""

from fde_engine.engagement.hashing import digest
from fde_engine.engagement.steps import next_step
from fde_engine.operations.session import Session
from fde_engine.workspace import git
from fde_engine.workspace.process import run_shell

TIMEOUT = 30


def notify(session: Session) -> None:
    """The message goes on stdin, never into the command, since others wrote parts of it."""
    context, command = session.context, session.context.settings.notify
    if not command:
        return
    step = next_step(session.engagement)
    about = "" if step.kind == "interview" else step.id
    wait = (
        digest(session.state.visit_id, step.kind, about, len(session.state.attempts)) if step.actor == "person" else ""
    )
    if wait and wait != session.memory.get("notified"):
        message = f"{session.state.title} ({session.slug}) is waiting for you. {step}\n"
        done = run_shell(command, context.folder, git.environment(), TIMEOUT, lambda _: None, message)
        if done.exit_code:
            context.progress.say(f"The notify command failed (exit {done.exit_code}). {done.output[-300:]}".strip())
            return
    session.memory.set("notified", wait)
