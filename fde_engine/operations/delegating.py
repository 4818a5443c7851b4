"""`delegate`: turning work that is ready into a task document and a directive."""

from collections.abc import Sequence
from pathlib import Path

from fde_engine.coord import events, tasks
from fde_engine.coord.team import Team
from fde_engine.engagement import attempts
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.events import AttemptStarted, DirectiveSent
from fde_engine.engagement.steps import next_step, ready_tasks, task_step
from fde_engine.errors import FdeError
from fde_engine.operations import attempting, authoring, integration, opening, reading
from fde_engine.operations.context import Context, required
from fde_engine.operations.session import Session
from fde_engine.stores.layout import HANDBACK
from fde_engine.views.prompts import Setting
from fde_engine.views.templates import one_line


def delegate(context: Context, slug: str, ids: Sequence[str], to: str, repo: Path | None) -> list[AttemptStarted]:
    """Returns the attempts asked for, those already with that agent included, so a repeat changes nothing."""
    agent = one_line(required(to, "--to")).removeprefix("bus:")
    with opening.edit(context, slug, push=True) as session:
        if repo:
            integration.find_repo(session, repo)
        if session.state.heads and session.state.phase in ("prototype", "build"):
            integration.catch_up(session, integration.ensure_repo(session))
        mend(session)
        engagement = session.engagement
        theirs = {a.started.task: a.started for a in session.state.open_attempts if a.started.worker == f"bus:{agent}"}
        ready = ready_tasks(engagement)
        wanted = list(dict.fromkeys([attempting.task_named(engagement, id) for id in ids] or [*theirs, *ready]))
        unready = [task for task in wanted if task not in ready and task not in theirs]
        if unready or not wanted:
            what = f"{', '.join(unready)} cannot be delegated now" if unready else "Nothing is ready to delegate"
            hint = f"Ready: {', '.join(ready)}." if ready else str(next_step(engagement))
            raise FdeError("not-ready", f"{what}.", hint)
        return [theirs.get(task) or hand_out(session, task, agent) for task in wanted]


def hand_out(session: Session, task: str, agent: str) -> AttemptStarted:
    """The journal first, so that no agent meets a task that it does not know."""
    settings, team = session.context.settings, session.context.team()
    Team(team.store, team.name, agent)  # Refuses a name that the bus cannot carry.
    team.set_up()
    attempt = attempting.starting(session, task, f"bus:{agent}")
    ticket = tasks.directive_slug(*_heading(session, attempt), agent)
    attempt = attempt.replace(team=team.name, ticket=ticket, lease=settings.lease)
    session.record(attempt)
    mend(session)
    session.context.progress.say(f"{task}: delegated to {agent}, as {ticket}.")
    return attempt


def mend(session: Session) -> None:
    """Send each directive that the journal holds and has not seen sent. Receivers cope with a repeat."""
    for attempt in session.state.open_attempts:
        started = attempt.started
        if not started.ticket or started.ticket in session.state.sent or attempting.is_superseded(session, started):
            continue
        team = session.context.team(started.team)
        fields = {"fde_engagement": session.slug, "fde_attempt": started.attempt}
        tasks.write(team, *_heading(session, started), attempt.agent, _body(session, started), fields)
        events.send(team, "directive", attempt.agent, started.ticket)
        session.record(DirectiveSent(ticket=started.ticket))


def handback(attempt: AttemptStarted) -> str:
    """Where the work is put. It lies outside the journal, because it is only a claim."""
    return f"{HANDBACK}/{attempt.attempt}/{f'{attempt.task}.md' if attempt.task in AUTHORED else 'work.bundle'}"


def _heading(session: Session, attempt: AttemptStarted) -> tuple[str, str]:
    """The attempt's id is in the description, so that each attempt has a task of its own."""
    return f"fde {session.slug[:50]}: {attempt.task}", f"Attempt {attempt.attempt} at {attempt.task} of {session.slug}"


def _body(session: Session, attempt: AttemptStarted) -> str:
    setting = Setting(Path(session.root), Path(handback(attempt)), bus=True)
    heads = session.state.saved
    return session.context.templates.render(
        "task.md.j2",
        slug=session.slug,
        attempt=attempt,
        agent=attempt.worker.removeprefix("bus:"),
        number=1 + len(attempts.failed_attempts(session.engagement, attempt.task)),
        instructions=reading.instructions(session, task_step(session.engagement, attempt.task), setting),
        handback=handback(attempt),
        start=authoring.starting_text(session, attempt.task) if attempt.task in AUTHORED else None,
        remotes=list(dict.fromkeys(remote.url for remote in session.state.remotes)),
        bundles=[session.journal.blob_path(head.bundle) for head in heads if head.bundle],
    )
