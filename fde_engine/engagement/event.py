"""An event: the facts of one write to the journal, and what a reader must understand to apply them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, Field, GetPydanticSchema, ValidationError

from fde_engine.engagement.facts import (
    REDACTIONS,
    BaseFact,
    Blob,
    Fact,
    KnownFact,
    Later,
    ResultRecorded,
    UnknownFact,
    Value,
)

FORMAT = 2  # The latest that this release reads. An event is written in the earliest format that holds it.
FEATURES = frozenset(
    {
        "platforms",
        "waiver-keys",
        "later-fields",
        "questions",
        "outages",
        "rounds",
        "link-rulings",
        "guesses",
        "speakers",
        "work-branch",
        "workdir",
        "steering",
        REDACTIONS,
    }
)

_MODELS: dict[str, type[BaseFact]] = {model.model_fields["kind"].default: model for model in get_args(KnownFact)}


def read_fact(stored: object) -> Any:
    """Each fact is read on its own, so that one from a later release does not take the others with it.

    A union of the models would do that too, but every command would then pay to build the schemas of them all.
    """
    if isinstance(stored, BaseFact):
        return stored
    kind = stored.get("kind") if isinstance(stored, dict) else None
    if isinstance(kind, str) and kind in _MODELS:
        with suppress(ValidationError):
            return _MODELS[kind].model_validate(stored)
    return UnknownFact.model_validate(stored)


_StoredFact = Annotated[Fact, GetPydanticSchema(lambda _, handler: handler(Any)), AfterValidator(read_fact)]


class Event(Value):
    format: int = 1
    seq: int  # One more than the highest among its parents.
    op: str  # Events that share it are one write, repeated.
    parents: tuple[str, ...]
    at: str  # Shown to people; never used to order anything.
    actor: str
    model: str = ""  # The model that the actor says it is.
    facts: Annotated[tuple[_StoredFact, ...], Field(min_length=1)]
    # Format 2 adds these two. With `blobs`, an engine can copy and mend the content of facts that it does not know.
    requires: Later[tuple[str, ...]] = ()
    blobs: Later[tuple[Blob, ...]] = ()
    redactions: Later[tuple[str, ...]] = ()  # The ids of those whose texts it is free of.
    was: Later[tuple[str, ...]] = ()  # Its names before those were applied, the first one first.

    @classmethod
    def holding(cls, facts: Sequence[Fact], **envelope: Any) -> "Event":
        """A new event, stamped with what its facts ask of a reader."""
        requires = {feature for fact in facts for feature in fact.requires}
        if envelope.get("redactions"):
            requires.add(REDACTIONS)
        format = max(2 if requires else 1, *(fact.format for fact in facts))
        blobs = {blob for fact in facts for blob in blobs_of(fact)} if format > 1 else set()
        return cls(
            format=format, facts=tuple(facts), requires=tuple(sorted(requires)), blobs=tuple(sorted(blobs)), **envelope
        )

    @property
    def is_understood(self) -> bool:
        return self.format <= FORMAT and FEATURES.issuperset(self.requires)

    @property
    def all_blobs(self) -> set[str]:
        return {*self.blobs, *(blob for fact in self.facts for blob in blobs_of(fact))}


def blobs_of(fact: Fact) -> list[str]:
    if isinstance(fact, UnknownFact):
        return []
    blobs = [getattr(fact, name, None) for name in ("blob", "output", "draft", "bundle", "diff", "runbook")]
    if isinstance(fact, ResultRecorded):
        blobs += [artifact.blob for artifact in fact.artifacts]
        blobs += [fact.tests.names] if fact.tests else []
    return [blob for blob in blobs if blob]
