"""Choosing where in the repo the work goes: the work branch, and the workdir."""

from pathlib import Path

from fde_engine.engagement.facts import BranchChosen, Fact, WorkdirChosen
from fde_engine.errors import FdeError, UsageError, did_you_mean
from fde_engine.files import with_home
from fde_engine.git.command import ask
from fde_engine.git.repo import Repo
from fde_engine.remedies import Action, Remedy, do
from fde_engine.session.code import user_repo
from fde_engine.session.code.work_branch import take_in_base
from fde_engine.session.session import Session


def place(session: Session, branch: str, workdir: Path | None) -> None:
    """Record what the flags ask for. A new work branch also gets what its base has gained since the last save."""
    facts = placement_facts(session, branch, workdir)
    session.record(*facts)
    if session.repo and any(isinstance(fact, BranchChosen) for fact in facts):
        take_in_base(session, session.repo)


def placement_facts(session: Session, branch: str, workdir: Path | None) -> list[Fact]:
    """The facts that `--branch` and `--workdir` ask for, less what holds already. Find a named repo first."""
    if not branch and workdir is None:
        return []
    repo = user_repo.find_repo(session)
    facts: list[Fact] = []
    if branch and branch != session.state.branch:
        _check_name(session, branch)
        facts.append(BranchChosen(branch=branch, base=_base_of(session, repo, branch) if repo else ""))
    if workdir is not None and workdir.as_posix() != session.state.workdir:
        folder = _folder_of_repo(session, repo, workdir)
        if folder != session.state.workdir:
            _require_nothing_built(session)
            facts.append(WorkdirChosen(workdir=folder))
    if facts:
        session.context.require_person("choose where the work goes")
    return facts


def warn_if_below_top(session: Session, repo: Repo, named: Path | None = None) -> None:
    """One who stands in a folder of the repo, or names it as the repo, may expect commands to start there."""
    folder = with_home(named or session.context.folder).resolve()
    if session.state.workdir or repo.root not in folder.parents or _has_built(session):
        return
    path = folder.relative_to(repo.root).as_posix()
    if ask(repo.root, "cat-file", "-t", f"{repo.recent_head}:{path}") == "tree":
        remedy = do("set-workdir", session.slug, path)
        session.context.warn_once(f"Commands run at the top of the repo, {repo.root}, and not in {path}.", remedy)


def _has_built(session: Session) -> bool:
    results = session.state.results
    return any(entry.fact.passed and entry.fact.landed for id in results if id[0] == "M" for entry in results[id])


def _require_nothing_built(session: Session) -> None:
    """Built milestones keep being checked, and in another folder their commands would mean something else."""
    if _has_built(session):
        message = f"Milestones have passed in {session.state.workdir or 'the top folder'}, so the workdir must stay."
        raise UsageError(message, "Begin a command with `cd DIR &&`, or start another engagement for that folder.")


def _check_name(session: Session, branch: str) -> None:
    example = f"Use a name such as {suggested_branch(session)}."
    # Git answers a shorthand such as @{-1} with the name that it stands for.
    if branch == "@" or ask(session.context.folder, "check-ref-format", "--branch", branch) != branch:
        raise UsageError(f"Git does not take '{branch}' as the name of a branch.", example)
    if branch.startswith("refs/"):
        raise UsageError(f"'{branch}' is the name of a ref, and not of a branch.", example)
    if _clash(branch, f"fde/{session.slug}"):
        raise UsageError(f"The name '{branch}' clashes with the branches of attempts, fde/{session.slug}/.", example)


def suggested_branch(session: Session) -> str:
    return f"fde-{session.slug}"


def _clash(one: str, other: str) -> bool:
    """Git keeps branches as files, so no name may be a folder of another."""
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")


def _base_of(session: Session, repo: Repo, branch: str) -> str:
    existing = repo.branches()
    if branch in existing or ask(repo.root, "show-ref", "--verify", f"refs/remotes/origin/{branch}"):
        return ""
    for other in existing:
        if _clash(branch, other):
            message = f"Git cannot make the branch {branch}, because there is one named {other}."
            raise UsageError(message, "Choose another name.")
    checked_out = repo.branch() or ""
    if checked_out == session.state.branch:
        return session.state.base_branch
    return checked_out if checked_out in existing else ""


def _folder_of_repo(session: Session, repo: Repo | None, typed: Path) -> str:
    """The folder's path from the repo's top. It may be typed from there, or from the working folder."""
    if repo is None:
        remedy = Remedy("Run this in the repo.", Action("name-repo"))
        raise FdeError("no-repo", "--workdir names a folder of the code's repo, and there is no repo here.", remedy)
    top = repo.root.resolve()
    readings = [(start / with_home(typed)).resolve() for start in (session.context.folder, top)]
    inside = [folder.relative_to(top) for folder in readings if folder.is_relative_to(top)]
    if not inside or ".git" in inside[0].as_posix().lower().split("/"):
        raise UsageError(f"{typed} is not among the files of {top}.", "Name a folder inside that repo.")
    head = repo.head()
    for path in inside:
        if path == Path():
            return ""
        if (top / path).is_dir():
            if Repo.around(top / path) != repo.root:
                raise UsageError(f"{typed} lies in a repo of its own, such as a submodule.", "Name that with --repo.")
            return path.as_posix()
        if head and ask(top, "cat-file", "-t", f"{head}:{path.as_posix()}") == "tree":
            return path.as_posix()
    wanted = top / inside[-1]
    siblings = [folder.name for folder in wanted.parent.glob("[!.]*") if folder.is_dir()]
    advice = f"{did_you_mean(wanted.name, siblings)}If the work is to start a new folder, make it first."
    raise UsageError(f"{top} has no folder {inside[-1].as_posix()}.", advice)
