"""The commits that stand for the code from before some work."""

from datetime import datetime

from fde_engine.git.command import ask
from fde_engine.git.repo import Repo
from fde_engine.session.session import Session


def before_work(session: Session, repo: Repo, commit: str) -> str | None:
    """The code from before the present round's work on `commit`, or None if there was none."""
    if start := session.state.round_start:
        return next(iter(repo.present([start.fact.commit] if start.fact.commit else [])), None)
    return before_first_round(session, repo, commit)


def before_first_round(session: Session, repo: Repo, commit: str) -> str | None:
    """The code from before any of the engagement's work on `commit`, or None if there was none."""
    if start := session.state.round_starts.get(1):
        return next(iter(repo.present([start.fact.commit] if start.fact.commit else [])), None)
    visit = next((visit for visit in session.state.history if visit.fact.phase == "prototype"), None)
    if visit is None:
        return None
    if visit.fact.commit and repo.has(visit.fact.commit):
        return visit.fact.commit
    # The move was made away from the repo, or recorded in format 1, so only the dates of the commits can tell.
    moved = int(datetime.fromisoformat(visit.at).timestamp())
    return ask(repo.root, "rev-list", "-1", "--first-parent", f"--min-age={moved - 1}", commit) or None


def before_build(session: Session, repo: Repo) -> str | None:
    """The prototype as it was approved. A round that a request began has none."""
    state = session.state
    if state.round_start:
        return None
    visit = next((visit.fact for visit in reversed(state.history) if visit.fact.phase == "build"), None)
    saved = [head.commit for head in state.code.versions.values() if visit and head.tree == visit.tree]
    return next(iter(repo.present(saved)), None)


def last_passing(session: Session, repo: Repo, commit: str, ids: list[str], since_round: int = 1) -> str | None:
    """The latest other code on which one of these items passed."""
    results = [entry for id in ids for entry in session.state.results.get(id, []) if entry.round >= since_round]
    passes = [entry for entry in results if entry.fact.passed and entry.fact.landed]
    tree = repo.code_tree(commit)
    earlier = [entry.fact.commit for entry in sorted(passes, key=lambda entry: entry.at) if entry.fact.tree != tree]
    return next(iter(repo.present([commit for commit in reversed(earlier) if commit])), None)
