"""The survey of one commit, from its listing to the fact that is recorded."""

import re
from collections import Counter

from fde_engine.engagement.facts import ProposedSuite, Surveyed, WrittenCommand
from fde_engine.git.repo import Repo
from fde_engine.runners.scripts import MAKEFILES
from fde_engine.survey import layout, node_project, other_projects, own_scripts, python_project
from fde_engine.survey.commit_style import commit_style
from fde_engine.survey.files import Folder, Tree
from fde_engine.survey.proposal import PLAIN_NAME, Proposal, Tools
from fde_engine.survey.written_commands import ci_files, written_commands

_MOST_INNER_PROJECTS = 3  # With more it is a monorepo, in which the workdir says which one is meant.
_MOST_WRITTEN = 6  # For each purpose.
_USUALLY_READ = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "package.json", "Cargo.toml", *MAKEFILES)


def survey(repo: Repo, commit: str, workdir: str, tools: Tools) -> Surveyed:
    tree = Tree(repo, commit)
    folder = Folder(tree, workdir)
    if not folder.paths:
        return Surveyed(commit=commit, workdir=workdir)
    tree.texts([*folder.from_top(folder.present(*_USUALLY_READ)), *ci_files(folder)])  # One process reads them all.
    written = written_commands(folder)
    proposal = _proposal(folder, written, tools)
    return Surveyed(
        commit=commit,
        workdir=workdir,
        files=len(folder.paths),
        folders=layout.folders(folder),
        languages=layout.languages(folder),
        manifests=layout.manifests(folder),
        notes=layout.notes(folder),
        written=_the_first_few(written),
        set_up=proposal.set_up,
        suites=tuple(_known_by_scripts_too(suite, written) for suite in proposal.suites),
        commit_style=commit_style(folder.lineage[-1]),
        unreadable=tuple(sorted(tree.unreadable)),
    )


def _proposal(folder: Folder, written: list[WrittenCommand], tools: Tools) -> Proposal:
    """A project's manifests say most. Then come those of the few projects inside it, and last its own scripts."""
    proposal = _from_manifests(folder, written, tools)
    if not proposal.has_tests:
        inner = list(filter(PLAIN_NAME.fullmatch, layout.inner_projects(folder)))
        if len(inner) > _MOST_INNER_PROJECTS:
            inner = []
        for path in inner:
            found = _from_manifests(folder.child(path), written_commands(folder.child(path)), tools)
            if found.has_tests:
                proposal = proposal.plus(_started_in(path, found))
    return proposal.plus(own_scripts.propose(folder, proposal))


def _from_manifests(folder: Folder, written: list[WrittenCommand], tools: Tools) -> Proposal:
    proposal = python_project.propose(folder, written, tools).plus(node_project.propose(folder, written, tools))
    for other in other_projects.proposals(folder):
        proposal = proposal.plus(other)
    return proposal


def _started_in(path: str, proposal: Proposal) -> Proposal:
    def moved(title: str, command: str) -> dict[str, str]:
        return {"title": f"{title} in {path}", "command": f"cd {path} && {command}"}

    return Proposal(
        tuple(step.model_copy(update=moved(step.title, step.command)) for step in proposal.set_up),
        tuple(
            suite.model_copy(update={**moved(suite.title, suite.command), "folder": path}) for suite in proposal.suites
        ),
    )


def _known_by_scripts_too(suite: ProposedSuite, written: list[WrittenCommand]) -> ProposedSuite:
    """A plan that runs `make test`, or another of the repo's scripts for the purpose, is taken to run the suite."""
    scripts = [
        found.command.removeprefix("./")
        for found in written
        if found.purpose == suite.purpose
        and re.fullmatch(r"(make|just|poe|hatch run|pdm run) \S+|\./\S+", found.command)
    ]
    return suite.model_copy(update={"signs": tuple(dict.fromkeys([*suite.signs, *scripts[:_MOST_WRITTEN]]))})


def _the_first_few(written: list[WrittenCommand]) -> tuple[WrittenCommand, ...]:
    """No one file may crowd out the others."""
    kept: list[WrittenCommand] = []
    counts: Counter[object] = Counter()
    for found in written:
        if counts[found.purpose] < _MOST_WRITTEN and counts[found.purpose, found.source] < 2:
            counts.update([found.purpose, (found.purpose, found.source)])
            kept.append(found.model_copy(update={"command": found.command[:200], "runs": found.runs[:200]}))
    return tuple(kept)
