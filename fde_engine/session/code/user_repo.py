"""Finding the user's repo for an engagement, or making one, and remembering it on this machine."""

from pathlib import Path

from fde_engine.errors import FdeError
from fde_engine.files import with_home
from fde_engine.git.command import ask
from fde_engine.git.commits import HashKind, hash_kind
from fde_engine.git.repo import Repo
from fde_engine.remedies import Action, Remedy
from fde_engine.session.session import Session


def find_repo(session: Session, named: Path | None = None) -> Repo | None:
    """The repo that was named, else the one remembered, else the one around the working folder."""
    if named:
        return _named_repo(session, named)
    if session.repo:
        return session.repo
    root = _root_around(session.context.folder.resolve())
    if root is None:
        return None
    repo = session.repo_at(root)
    return _remember(session, repo) if _is_ours(session, repo) else None


def _named_repo(session: Session, named: Path) -> Repo:
    folder = with_home(named).resolve()
    root = _root_around(folder)
    if root is None:
        _refuse_bare(folder)
    # A folder that lies inside another repo, but holds none of its files, is to be a repo of its own.
    if root is None or (root != folder and not ask(folder, "ls-files")):
        return _create_repo(session, folder)
    repo = session.repo_at(root)
    if not _is_ours(session, repo):
        message = f"{root} shares no history with the engagement's code."
        raise FdeError("unrelated-repo", message, checkout_remedy(session))
    return _remember(session, repo)


def _root_around(folder: Path) -> Path | None:
    return Repo.around(folder) if folder.is_dir() else None


def _refuse_bare(folder: Path) -> None:
    """A bare repo would otherwise pass for no repo, and get a new one made inside it."""
    if folder.is_dir() and ask(folder, "rev-parse", "--is-bare-repository") == "true":
        remedy = Remedy("Use one of its worktrees, or make one with `git worktree add`.", Action("name-repo"))
        raise FdeError("no-repo", f"{folder} is a bare repo, which has no files to work on.", remedy)


def _is_ours(session: Session, repo: Repo) -> bool:
    """Accepted work is merged into the repo, so it must not be just any that the user happens to stand in."""
    if not session.state.heads or not repo.head():
        return True
    roots = {head.root for head in session.state.code.versions.values()}
    return any(repo.has(root) for root in roots)


def _create_repo(session: Session, root: Path) -> Repo:
    repo = session.repo_at(root)
    repo.create(saved_hash_kind(session))
    session.context.warn(f"Made a git repo for the code in {root}.")
    session.memory.set("landed", "")
    return _remember(session, repo)


def _remember(session: Session, repo: Repo) -> Repo:
    if session.memory.get("repo") != str(repo.root):
        session.memory.set("landed", "")
        session.memory.set("repo", str(repo.root))
    session.repo = repo
    session.refresh()
    return repo


def saved_hash_kind(session: Session) -> HashKind | None:
    """The kind of hash that a new repo needs to take the engagement's code, or None if there is no code yet."""
    known = [head.commit for head in session.state.heads] + commits_on_remotes(session)
    return hash_kind(known[0]) if known else None


def checkout_remedy(session: Session) -> Remedy:
    return Remedy("Use a new folder.", Action("checkout", session.slug))


def ensure_repo(session: Session) -> Repo:
    """A new repo gets a folder of its own, rather than making a repo of wherever the user stands."""
    if repo := find_repo(session):
        return repo
    _refuse_bare(session.context.folder)
    return _named_repo(session, session.mirror.root.parent.parent / session.slug)


def commits_on_remotes(session: Session) -> list[str]:
    return [commit for remote in session.state.remotes for commit in remote.commits]
