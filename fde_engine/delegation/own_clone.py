"""The repo in which `work` does delegated tasks: a clone of the saved code, in this machine's cache."""

from fde_engine.attempts.commands.run_commands import require_trust
from fde_engine.errors import FdeError, Unreachable
from fde_engine.git import scratch
from fde_engine.git.repo import Repo
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.session import Session
from fde_engine.settings import FOLDERS


def clone_to_work_in(session: Session) -> Repo:
    require_trust(session.engagement)
    return _restored_clone(session)


def clone_to_read(session: Session) -> Repo | None:
    """The saved code, for the author of a document. None of it is run, so it needs no trust, nor is it essential."""
    if not session.state.heads:
        return None
    try:
        return _restored_clone(session)
    except Unreachable:
        raise
    except FdeError as error:
        session.context.warn(f"The worker gets no checkout of the code. {error.message}")
        return None


def own_repo(session: Session) -> Repo:
    """A repo of the worker's own, in the cache. A user's checkout on this machine is left alone."""
    return session.repo_at(FOLDERS.user_cache_path / "clones" / session.memory.key)


def _restored_clone(session: Session) -> Repo:
    repo = own_repo(session)
    if not (repo.root / ".git").exists():
        repo.create(user_repo.saved_hash_kind(session))
    saved_code.restore_origin(session, repo)
    scratch.sweep(session.memory.key, repo)
    saved_code.restore(session, repo)
    return repo
