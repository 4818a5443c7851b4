"""Telling a person, once, that an engagement has started to wait for them."""

from fde_engine.git.command import git_environment
from fde_engine.hashing import digest
from fde_engine.machine.shell import run_shell
from fde_engine.rules.next_step import next_step
from fde_engine.session.session import Session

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
        worded = context.wording.step(session.engagement, step)
        message = f"{session.state.title} ({session.slug}) is waiting for you. {worded}\n"
        done = run_shell(command, context.folder, git_environment(), TIMEOUT, lambda _: None, message)
        if done.exit_code:
            context.warn(f"The notify command failed (exit {done.exit_code}). {done.output[-300:]}".strip())
            return
    session.memory.set("notified", wait)
