"""What every fact is made of."""

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Gate = Literal["architecture", "plan", "verification"]
Approvable = Literal[Gate, "delivery"]
Verdict = Literal["validated", "killed", "parked"]
# Elicited: the engine asked the person through an MCP client. Link: they used their own link to the web pages.
How = Literal["terminal", "elicited", "relayed", "link"]
Origin = Literal["author", "engine", "outside", "merge"]
Outcome = Literal["accepted", "failed", "interrupted", "unstarted", "quota", "outage", "superseded", "expired", "asked"]
StepOutcome = Literal["passed", "failed", "not run"]
DataMode = Literal["sample", "Fulcra live read", "Fulcra live read/write"]
# These become paths and arguments of git, so nothing else may pass for one.
Blob = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Commit = Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")]


def _inside_the_repo(path: str) -> str:
    if path and {"", ".", "..", ".git"}.intersection(path.lower().split("/")):
        raise ValueError("not a folder of a repo")
    return path


Folder = Annotated[str, AfterValidator(_inside_the_repo)]  # From the repo's top, which is itself empty.


def is_empty(value: object) -> bool:
    """A field that format 1 lacks is left out while it is empty, so that the ids hashed from facts stay the same."""
    return not value


T = TypeVar("T")
Later = Annotated[T, Field(exclude_if=is_empty)]  # A field that format 1 lacks.


class Value(BaseModel):
    """A fact, or a part of one. Its schema is built when first used, since most commands only read whole events."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class BaseFact(Value):
    @property
    def format(self) -> int:
        """The earliest format whose readers take this fact rightly, or know that they may pass over it."""
        return 2 if self.requires else 1

    @property
    def requires(self) -> tuple[str, ...]:
        """The features that an engine must have to go on past this fact. Each is listed in `event.FEATURES`."""
        return ()


class UnknownFact(BaseFact):
    """A fact from a later release, which this one carries without reading it."""

    model_config = ConfigDict(extra="allow")

    kind: str
