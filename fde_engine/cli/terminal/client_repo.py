"""What `run` offers at a terminal before it first works in a repo that has history."""

from fde_engine.cli.terminal.prompts import ask, choose, heading, show
from fde_engine.errors import FdeError, UsageError
from fde_engine.git import origin
from fde_engine.git.repo import Repo
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session.code import client_history
from fde_engine.session.code.placement import place, suggested_branch
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session


def make_offers(session: Session, repo: Repo) -> bool:
    """Say whether anything was chosen."""
    state = session.state
    has_begun = any(state.results.values()) or any(attempt.task.is_code for attempt in state.attempts.values())
    if has_begun or not client_history.has_history(session, repo):
        return False
    chose_branch = not state.branch and _offer_branch(session, repo)
    return _offer_remote(session, repo) or chose_branch


def _offer_branch(session: Session, repo: Repo) -> bool:
    heading(f"{repo.root} has a history of its own")
    show(f"Accepted work can land on a new branch, which leaves {repo.branch() or 'HEAD'} and your files alone.")
    if choose("Use a branch of its own?", "yes", "no", default="yes") == "no":
        return False
    while True:
        name = ask("Its name:", suggested_branch(session))
        try:
            with open_to_edit(session.context, session.slug) as recording:
                place(recording, name, None)
        except UsageError as error:
            show(COMMAND_LINE.error(error), "yellow")
        else:
            return True


def _offer_remote(session: Session, repo: Repo) -> bool:
    remote = origin.name(repo)
    if not (remote and client_history.is_yet_to_be_saved(session, repo)):
        return False
    heading("The next machine needs the code")
    show(f"The work begins by saving {client_history.amount(session, repo)}.")
    show(f"What the remote {remote} holds can be left there instead. The next machine must then be able to reach it.")
    while choose("Where should the history be kept?", "remote", "store") == "remote":
        try:
            with open_to_edit(session.context, session.slug) as recording:
                client_history.name_remote(recording, repo, remote)
        except FdeError as error:
            if error.code not in ("git", "nothing-saved"):
                raise
            show(error.message, "yellow")
        else:
            return True
    return False
