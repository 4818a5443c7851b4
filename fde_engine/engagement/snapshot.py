"""An engagement at one moment: its state, its documents as items, and what this machine knows."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.events import Verdict
from fde_engine.engagement.grammar import is_placeholder
from fde_engine.engagement.hashing import digest
from fde_engine.engagement.items import Item
from fde_engine.engagement.lifecycle import Phase, before
from fde_engine.engagement.parsing import Parsed, parse
from fde_engine.engagement.state import State


class Local(NamedTuple):
    """What the journal does not hold."""

    primitives: tuple[str, ...]
    base_types: tuple[str, ...]
    attempt_cap: int = 3
    tree: str | None = None  # The code in this machine's repo, if it has one that is not behind.
    trusted: str = ""  # The hash of the plan's commands that were trusted here.
    faults: tuple[str, ...] = ()  # Why the journal could not be read whole.
    offline: bool = False  # The store did not answer, so the journal is this machine's copy.


class Engagement:
    def __init__(self, slug: str, state: State, texts: Mapping[str, str], local: Local) -> None:
        self.slug = slug
        self.state = state
        self.texts = texts
        self.local = local
        self.phase: Phase = state.phase
        self.parsed: dict[str, Parsed] = {
            name: parse(AUTHORED[name], text, local.primitives) for name, text in texts.items()
        }
        self.by_id = {item.id: item for parsed in self.parsed.values() for item in parsed.items}
        self._hashes: dict[Item, str] = {}

    def with_text(self, name: str, text: str) -> "Engagement":
        return Engagement(self.slug, self.state, {**self.texts, name: text}, self.local)

    def items(self, letters: str) -> list[Item]:
        return [item for item in self.by_id.values() if item.id[0] in letters]

    def reached(self, phase: Phase) -> bool:
        """Whether the work got this far. A stop jumps to retro without reaching the phases between."""
        visit = self.state.visit
        return phase == self.phase or not before(visit.source if visit.stopped else self.phase, phase)

    def verdict(self, assumption: str) -> Verdict | None:
        entry = self.state.verdicts.get(assumption)
        return entry.fact.verdict if entry else None

    def is_settled(self, assumption: Item) -> bool:
        """Whether it has a verdict that was given for its present wording."""
        entry = self.state.verdicts.get(assumption.id)
        return entry is not None and entry.fact.title == assumption.title

    def proposal(self, assumption: str) -> Item | None:
        """The topic that proposes a verdict on it. A proposal settles nothing."""
        return next((t for t in reversed(self.items("T")) if t.proposal and t.tests == (assumption,)), None)

    def topic(self, name: str) -> Item | None:
        """By its id, by what it covers, or by an assumption, which stands in if no topic tests it."""
        id = name.strip().upper()
        about = (t for t in self.items("T") if id == t.id or id in t.tests or name.lower() in t.covers)
        return next(about, self.by_id.get(id) if id.startswith("A") else None)

    def open_questions(self, topic: Item) -> list[str]:
        """An answer to the topic as a whole, or to a question of the interviewer's own, leaves none."""
        asked, questions = self._asked.get(topic.id, set()), topic.questions
        return [] if asked.difference(questions) else [question for question in questions if question not in asked]

    def is_answered(self, topic: Item) -> bool:
        """Whether it was answered, at least in part, or parked."""
        return topic.id in self._asked

    @cached_property
    def _asked(self) -> dict[str, set[str]]:
        asked: dict[str, set[str]] = {}
        for answer in self.state.answers:
            asked.setdefault(answer.fact.topic, set()).add(answer.fact.question)
        return asked

    def item_hash(self, item: Item) -> str:
        """What a result is tied to: the item and the needs that it cites."""
        if item not in self._hashes:
            needs = [self.by_id[id].meaning() for id in item.needs if id in self.by_id]
            self._hashes[item] = digest(item.meaning(), needs)
        return self._hashes[item]

    def covers(self, item: Item) -> dict[str, str]:
        """The parts of `item_hash`, by id, from which a stale result can say what changed."""
        return {id: digest(self.by_id[id].meaning())[:12] for id in (item.id, *item.needs) if id in self.by_id}

    def text_hash(self, name: str) -> str:
        return digest([line.rstrip() for line in self.texts.get(name, "").strip().split("\n")])

    @property
    def tenancy(self) -> str:
        """What the architecture says under its Tenancy heading."""
        sections = self.parsed["architecture"].prose.items() if "architecture" in self.parsed else ()
        return next((text for h, text in sections if "tenancy" in h.lower() and text and not is_placeholder(text)), "")

    @property
    def is_outside_fulcra(self) -> bool:
        """Whether the design has no use for Fulcra, so that the data mode says nothing about it."""
        return {need.primitive for need in self.items("N")} == {"none"}

    @cached_property
    def tree(self) -> str:
        """The current code: this machine's if it has a repo, else the integration head's."""
        if self.local.tree is not None:
            return self.local.tree
        return self.state.heads[0].tree if self.state.heads else ""

    @property
    def commands(self) -> list[Item]:
        """Every item of the plan that holds a command, set-up first."""
        return [item for item in self.items("S") + self.items("VM") if item.command]

    @property
    def commands_hash(self) -> str:
        return digest(sorted({item.command for item in self.commands}))

    @property
    def trusted(self) -> bool:
        return not self.commands or self.local.trusted == self.commands_hash
