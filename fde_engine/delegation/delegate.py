"""`delegate`: turning work that is ready into a ticket and a directive."""

from collections.abc import Sequence
from pathlib import Path

from fde_engine.attempts.attempt import new_attempt
from fde_engine.attempts.ending import is_superseded
from fde_engine.attempts.instructions import instructions
from fde_engine.coord import events, roles, tickets
from fde_engine.coord.names import checked_name
from fde_engine.coord.roles import Role
from fde_engine.delegation.roles import warn_of_trouble
from fde_engine.engagement.facts import AttemptStarted, DirectiveSent
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError, Unreachable, required
from fde_engine.progress import TaskDelegated
from fde_engine.render.prompts import Workplace
from fde_engine.render.scaffolds import starting_text
from fde_engine.rules import retries
from fde_engine.rules.next_step import next_step, ready_tasks, task_step
from fde_engine.rules.tasks import task_named
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.code.surveying import due_survey
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.store.layout import HANDBACK
from fde_engine.text import one_line
from fde_engine.workers.protocol import Delegate


def delegate(context: Context, slug: str, ids: Sequence[str], to: str, repo: Path | None) -> list[AttemptStarted]:
    """Give the named tasks, or all that are ready, to an agent or a role. One that it has is returned as it is."""
    agent = one_line(required(to, "--to")).removeprefix("bus:")
    with open_to_edit(context, slug, push=True) as session:
        if repo:
            user_repo.find_repo(session, repo)
        if session.state.heads and session.state.phase in ("prototype", "build"):
            saved_code.catch_up(session, user_repo.ensure_repo(session))
        send_directives(session)
        engagement, worker = session.engagement, Delegate(agent).name
        theirs = {attempt.task: attempt for attempt in session.state.open_attempts if attempt.started.worker == worker}
        ready = ready_tasks(engagement)
        named = [task_named(engagement, id) for id in ids]
        wanted = list(dict.fromkeys(named or [*theirs, *ready]))
        if not wanted:
            raise _not_ready(session, "Nothing is ready to delegate.", ready)
        if unready := [task.id for task in wanted if task not in ready and task not in theirs]:
            raise _not_ready(session, f"{', '.join(unready)} cannot be delegated now.", ready)
        return [theirs[task].started if task in theirs else delegate_task(session, task, agent) for task in wanted]


def delegate_task(session: Session, task: Task, agent: str) -> AttemptStarted:
    """The attempt is recorded before it is sent, so that no agent meets a ticket that the journal does not know."""
    settings, team = session.context.settings, session.context.team()
    checked_name(agent, "an agent on the bus")
    team.set_up()
    if not task.is_code:
        _share_code(session)
    started = new_attempt(session, task, Delegate(agent).name)
    ticket = tickets.directive_slug(*_heading(session, started), agent)
    started = started.model_copy(update={"team": team.name, "ticket": ticket, "lease": settings.lease})
    session.record(started)
    send_directives(session)
    session.context.progress.tell(TaskDelegated(task.id, agent, ticket))
    return started


def _share_code(session: Session) -> None:
    """An agent elsewhere can read only the code that the store holds. A document can be written without it, though."""
    session.record(*due_survey(session))
    if session.repo and session.state.survey:
        try:
            saved_code.save_head(session, session.repo)
        except Unreachable:
            raise
        except FdeError as error:
            session.context.warn(f"The other agent will not see the code as it is now. {error.message}")


def send_directives(session: Session) -> None:
    """Send each directive that the journal holds and has not seen sent. Receivers cope with a repeat."""
    for attempt in session.state.delegated_attempts:
        started = attempt.started
        if started.ticket in session.state.sent or is_superseded(session, attempt):
            continue
        team = session.context.team(started.team)
        fields = {"fde_engagement": session.slug, "fde_attempt": attempt.id}
        role = roles.read(team, attempt.addressee)
        tickets.write(team, *_heading(session, started), attempt.addressee, _body(session, attempt, role), fields)
        events.send(team, "directive", attempt.addressee, started.ticket)
        session.record(DirectiveSent(ticket=started.ticket))
        warn_of_trouble(session.context, role)


def handback_path(attempt: Attempt) -> str:
    """Where the other agent puts its work. It lies outside the journal, because it is only a claim."""
    name = "work.bundle" if attempt.task.is_code else f"{attempt.task}.md"
    return f"{HANDBACK}/{attempt.id}/{name}"


def _not_ready(session: Session, message: str, ready: list[Task]) -> FdeError:
    if ready:
        return FdeError("not-ready", message, f"Ready: {', '.join(task.id for task in ready)}.")
    step = session.context.wording.step(session.engagement, next_step(session.engagement))
    return FdeError("not-ready", message, str(step))


def _heading(session: Session, attempt: AttemptStarted) -> tuple[str, str]:
    """The ticket's title and description, which make its name. The attempt's id keeps that name unique."""
    return f"fde {session.slug[:50]}: {attempt.task}", f"Attempt {attempt.attempt} at {attempt.task} of {session.slug}"


def _body(session: Session, attempt: Attempt, role: Role | None) -> str:
    engagement, task, templates = session.engagement, attempt.task, session.context.templates
    workplace = Workplace(Path(session.root), Path(handback_path(attempt)), bus=True)
    return templates.render(
        "task.md.j2",
        slug=session.slug,
        attempt=attempt.started,
        agent="YOUR_NAME" if role else attempt.addressee,
        role=role.name if role else "",
        number=retries.attempt_number(engagement, task),
        instructions=instructions(session, task_step(engagement, task), workplace),
        handback=handback_path(attempt),
        start=None if task.is_code else starting_text(templates, engagement, task.id),
        head=session.state.heads[0].commit if session.state.heads else None,
        remotes=list(dict.fromkeys(remote.url for remote in session.state.remotes)),
        bundles=[session.journal.blobs.path(head.bundle) for head in session.state.saved if head.bundle],
    )
