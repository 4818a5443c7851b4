"""Keeping the journal's survey of the repo current, and choosing the repo that it is of."""

import os
from contextlib import suppress

from fde_engine.engagement.facts import Surveyed
from fde_engine.errors import Unreachable
from fde_engine.git.command import ask
from fde_engine.git.repo import Repo
from fde_engine.phases import before
from fde_engine.remedies import Action, Remedy
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session


def survey_facts(session: Session) -> list[Surveyed]:
    """The survey to record of the repo at hand, in any phase. There is none if the journal's is of the same commit."""
    state, repo = session.state, repo_at_hand(session)
    if repo is None or (state.heads and session.is_behind(repo)):
        return []
    commit = repo.head()
    if not commit:
        return _withdrawal(session, repo)
    if state.survey and (state.survey.commit, state.survey.workdir) == (commit, state.workdir):
        return []
    from fde_engine.survey.proposal import Tools
    from fde_engine.survey.repo_survey import survey

    found = survey(repo, commit, state.workdir, Tools())
    if not found.files:
        return _withdrawal(session, repo)
    if not (session.repo or state.survey):
        message = f"Surveyed {repo.root}, the git repo that you are in, for the prompts and the plan."
        session.context.warn(message, Remedy("The code may belong somewhere else.", Action("name-repo")))
    for path in found.unreadable:
        if not (state.survey and path in state.survey.unreadable):
            message = f"The survey could not parse {path}, so it may have missed the repo's set-up or tests."
            session.context.warn(message, Remedy("Mend that file and commit it, or write them into the plan."))
    return [found]


def _withdrawal(session: Session, repo: Repo) -> list[Surveyed]:
    """The repo holds no code, so an earlier survey was of some other. That may be a slip, and so is said."""
    if session.state.survey is None:
        return []
    folder = repo.root / session.state.workdir
    message = f"{folder} holds no committed code, so the survey of {session.state.survey.files:,} file(s) is set aside."
    session.context.warn(message, Remedy("The work may belong in the repo that was surveyed.", Action("name-repo")))
    return [Surveyed()]


def due_survey(session: Session) -> list[Surveyed]:
    """The survey is renewed while documents are written. Later it is made only for a repo or workdir that is new."""
    state = session.state
    if not before(state.phase, "prototype"):
        has_moved = state.survey is not None and state.survey.workdir != state.workdir
        if state.phase == "retro" or (state.heads and not has_moved):
            return []
    return survey_facts(session)


def with_due_survey(session: Session) -> Session:
    """For a command that otherwise only reads. The store is locked only if there is a new survey to record."""
    if session.offline or session.engagement.local.faults or not (facts := due_survey(session)):
        return session
    with suppress(Unreachable), open_to_edit(session.context, session.slug) as session:  # The store may be read-only.
        session.record(*facts)
    return session


def repo_at_hand(session: Session) -> Repo | None:
    """The engagement's repo, or else the one that the user stands in, which code would go to if none were named.

    That one is not remembered, since standing somewhere is no choice. Nor does it replace the survey of another.
    """
    context, state = session.context, session.state
    if session.repo:
        return session.repo
    if not context.has_mirror or "FDE_TASK" in os.environ or (state.heads and not state.survey):
        return None  # A server or a worker stands wherever it was put.
    root = Repo.around(context.folder)
    if root is None or not ask(context.folder, "ls-tree", "--name-only", "HEAD"):
        return None  # The folder merely lies inside a repo, such as one for a home's settings.
    repo = session.repo_at(root)
    return repo if state.survey is None or repo.has(state.survey.commit or "") else None
