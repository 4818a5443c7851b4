"""Telling a person, once, that an engagement has started to wait for them, and what a client has done."""

from fde_engine.engagement.facts import Revised
from fde_engine.engagement.state import State
from fde_engine.git.command import git_environment
from fde_engine.hashing import digest
from fde_engine.machine.run_shell import run_shell
from fde_engine.render import log
from fde_engine.rules.next_step import Step, next_step
from fde_engine.rules.waiting import waiting
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.session import Session
from fde_engine.text import one_line, printable

TIMEOUT = 30


def notify(session: Session) -> None:
    if not session.context.settings.notify:
        return
    step = next_step(session.engagement)
    wait = _name_of_wait(session.state, step)
    if wait and wait != session.memory.get("notified"):
        steps = [Step("question", id) for id in session.state.open_questions] or [step]
        worded = "\n".join(str(session.context.wording.step(session.engagement, one)) for one in steps)
        if not _send(session.context, f"{session.state.title} ({session.slug}) is waiting for you. {worded}"):
            return
    session.memory.set("notified", wait)


def notify_of_client(context: Context, slug: str, post: str) -> None:
    """Tell the engineer what a client's post has recorded, and what comes next."""
    if not context.settings.notify:
        return
    session = open_to_read(context, slug)
    state, engagement = session.state, session.engagement
    events = sorted(session.journal.events.values(), key=lambda event: event.seq)
    posted = [event for event in events if event.op.startswith(post)]
    if not posted:
        return
    facts = [fact for event in posted for fact in event.facts if not isinstance(fact, Revised)]
    done = [f"- {one_line(log.sentence(state, fact))[:300]}" for fact in facts]
    on, what = waiting(engagement)
    outlook = f"Next, it waits on the {on} to {what}." if on in ("client", "engineer") else f"It waits on {on}."
    _send(context, "\n".join([f"{state.title} ({slug}): {posted[0].actor} used their link.", *done, outlook]))


def _send(context: Context, message: str) -> bool:
    """The message goes on stdin, never into the command, since others wrote parts of it."""
    command, text = context.settings.notify, printable(f"{message}\n")
    done = run_shell(command, context.folder, git_environment(), TIMEOUT, lambda _: None, text)
    if done.exit_code:
        context.warn(f"The notify command failed (exit {done.exit_code}). {done.output[-300:]}".strip())
    return not done.exit_code


def _name_of_wait(state: State, step: Step) -> str:
    """What tells one wait for a person from the next, or nothing if none is waited for. An interview is one wait."""
    if step.actor != "person":
        return ""
    if step.kind == "question":  # Other work goes on meanwhile, and only a newer question is news.
        return digest(step.kind, list(state.open_questions)[-1])
    about = "" if step.kind == "interview" else step.id
    return digest(state.visit_id, step.kind, about, len(state.attempts))
