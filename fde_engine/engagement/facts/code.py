"""The facts of where the code is kept, and of what was learned of its repo."""

from typing import Literal

from pydantic import Field

from fde_engine.engagement.facts.base import (
    BaseFact,
    Blob,
    Commit,
    Folder,
    Later,
    Value,
)


class CodeSaved(BaseFact):
    """A new integration head. `replaces` holds the operations whose heads it built on."""

    kind: Literal["code-saved"] = "code-saved"
    commit: Commit
    tree: str
    root: Commit  # Its first ancestor, by which a repo is known to be this engagement's.
    replaces: tuple[str, ...] = ()
    bundle: Blob | None = None  # The commits that no earlier head or named remote holds, if there are any.
    origin: Later[str] = ""  # The address of the repo's remote, without credentials, if that is new.


class RemoteNamed(BaseFact):
    """A git remote that holds these commits, so that bundles need not."""

    kind: Literal["remote-named"] = "remote-named"
    url: str
    commits: tuple[Commit, ...]


class BranchChosen(BaseFact):
    """The work branch, on which accepted work lands whatever the user has checked out."""

    kind: Literal["branch-chosen"] = "branch-chosen"
    branch: str
    base: str = ""  # The branch that it starts from. Empty if the work branch was there already.

    @property
    def requires(self) -> tuple[str, ...]:
        return ("work-branch",)


class WorkdirChosen(BaseFact):
    """The folder of the repo in which commands and workers start."""

    kind: Literal["workdir-chosen"] = "workdir-chosen"
    workdir: Folder

    @property
    def requires(self) -> tuple[str, ...]:
        return ("workdir",)


Purpose = Literal["test", "lint", "build"]


class WrittenCommand(Value):
    """A command as a CI file or a script of the repo has it. It may need things that only CI has."""

    purpose: Purpose
    command: str
    source: str  # The file that has it.
    runs: str = ""  # What the script or target that it names does.


class ProposedStep(Value):
    title: str
    command: str
    inputs: tuple[str, ...] = ()  # From the repo's top.


class ProposedSuite(Value):
    """A command that runs in a fresh checkout, after the proposed set-up."""

    purpose: Purpose
    title: str
    command: str
    signs: tuple[str, ...] = ()  # A command that holds one of these is taken to run the same suite.
    folder: str = ""  # That of the project inside the workdir which it belongs to, if it is not the workdir's own.


class CommitStyle(Value):
    form: str = ""  # In words. Empty if the subjects have none in common.
    is_conventional: bool = False  # The form is that of Conventional Commits.
    subjects: tuple[str, ...] = ()  # A few real ones that have the form.
    lint_file: str = ""
    lint_settings: str = ""


class Surveyed(BaseFact):
    """What was read from a commit of the repo, within the workdir. One of no files withdraws an earlier survey."""

    kind: Literal["surveyed"] = "surveyed"
    commit: Commit | None = None
    workdir: Folder = ""
    files: int = 0
    folders: tuple[str, ...] = ()  # These two are the largest, each with its number of files.
    languages: tuple[str, ...] = ()
    manifests: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # The files for contributors and agents, from the repo's top.
    written: tuple[WrittenCommand, ...] = ()
    set_up: tuple[ProposedStep, ...] = ()
    suites: tuple[ProposedSuite, ...] = ()
    commit_style: CommitStyle = Field(default_factory=CommitStyle)
    unreadable: tuple[str, ...] = ()  # The manifests and CI files that could not be parsed.

    @property
    def format(self) -> int:
        return 2

    @property
    def test_suites(self) -> list[ProposedSuite]:
        return [suite for suite in self.suites if suite.purpose == "test"]
