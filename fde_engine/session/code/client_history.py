"""The history that a client's repo brings: saying how much of it goes to the store, and leaving it on a remote."""

from datetime import datetime
from pathlib import Path

from fde_engine.engagement.facts import RemoteNamed
from fde_engine.errors import FdeError
from fde_engine.git import bundles, origin, versions
from fde_engine.git.command import git
from fde_engine.git.repo import Repo
from fde_engine.remedies import Action, Remedy
from fde_engine.session.code.submodules_and_lfs import warn_of_what_is_not_saved
from fde_engine.session.secrets_guard import files_with_secrets
from fde_engine.session.session import Session
from fde_engine.text import well_formed

_MOST_NAMED = 5


def has_history(session: Session, repo: Repo) -> bool:
    """Whether the repo holds code that this engagement did not write."""
    if not repo.code_tree(repo.recent_head):
        return False
    start = next((visit.fact for visit in session.state.history if visit.fact.phase == "prototype"), None)
    return start is None or bool(start.commit) or bool(origin.name(repo))


def is_yet_to_be_saved(session: Session, repo: Repo) -> bool:
    return not (session.state.saved or session.state.remotes) and has_history(session, repo)


def inherited(session: Session, repo: Repo, commit: str) -> list[str]:
    """The newest commit that the repo had before the engagement's work on code began, if it had one."""
    start = next((visit for visit in session.state.history if visit.fact.phase == "prototype"), None)
    if start is None:
        return [commit]
    if known := repo.present([start.fact.commit] if start.fact.commit else []):
        return known
    # The repo was named only later, so the dates of its commits must tell.
    before = int(datetime.fromisoformat(start.at).timestamp()) - 1
    return git(repo.root, "rev-list", "--first-parent", "--max-count=1", f"--min-age={before}", commit).split()


def warn_of_secrets(session: Session, repo: Repo, commits: list[str], stored: list[str]) -> None:
    paths = [well_formed(path) for commit in commits for path in files_with_secrets(repo, commit, stored)]
    if not paths:
        return
    named = ", ".join(paths[:_MOST_NAMED])
    if paths[_MOST_NAMED:]:
        named += f" and {len(paths) - _MOST_NAMED:,} more"
    message = f"The history that the repo already had holds what looks like a secret, in {named}."
    advice = "Whoever can read the store can read what is saved there, so have any real secret revoked."
    session.context.warn_once(message, Remedy(advice))


def announce(session: Session, repo: Repo, commit: str) -> None:
    """Say what the first saving of the code takes to the store, and what it leaves out."""
    if is_yet_to_be_saved(session, repo):
        remedy = _remote_instead(
            session, repo, "A remote that is named before the first save keeps its commits instead."
        )
        session.context.warn_once(f"Saving {amount(session, repo)}.", remedy)
    warn_of_what_is_not_saved(session, repo, commit)


def announce_ahead(session: Session) -> None:
    """Say it while there is still time to choose the remote. The repo around is only looked at, and not adopted."""
    if session.state.saved or session.state.remotes:
        return
    repo = session.repo
    if repo is None and (root := Repo.around(session.context.folder)):
        repo = session.repo_at(root)
    if repo and has_history(session, repo):
        message = f"Work on the code will begin by saving {amount(session, repo)}."
        session.context.warn_once(
            message, _remote_instead(session, repo, "What a remote holds can be left there instead.")
        )
        warn_of_secrets(session, repo, [repo.recent_head], [])


def amount(session: Session, repo: Repo) -> str:
    commit, workdir = repo.recent_head, session.state.workdir
    count = int(git(repo.root, "rev-list", "--count", commit))
    size = int(git(repo.root, "rev-list", "--objects", "--disk-usage", "--missing=allow-any", commit))
    files = versions.files_of(repo, commit)
    held = f"{len(files):,} file(s)"
    if workdir:
        held += f" ({sum(not path.startswith(f'{workdir}/') for path in files):,} outside {workdir})"
    weight = f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size // 1000, 1)} kB"
    return f"all of {repo.root} to the store {session.store.name}: {held} and {count:,} commit(s), about {weight}"


def _remote_instead(session: Session, repo: Repo, advice: str) -> Remedy:
    return Remedy(advice, Action("park-with-remote", session.slug, origin.name(repo)))


def name_remote(session: Session, repo: Repo | None, remote: str) -> None:
    """Record which commits a remote holds, so that no bundle need hold them."""
    if repo is None:
        raise FdeError("no-repo", "--remote needs the code's repo.", "Run this in it, or name it with --repo.")
    url, commits = bundles.remote_commits(repo, remote)
    if not commits:
        message = f"{origin.without_credentials(remote)} holds none of this repo's commits."
        raise FdeError("nothing-saved", message, "Push to it, then park again.")
    if Path(url).exists():
        session.context.warn(f"{url} is a path on this machine. The next one must be able to reach it.")
    session.record(RemoteNamed(url=origin.without_credentials(url), commits=tuple(commits)))
