"""An engagement at one moment: its state, its documents as items, and what this machine knows."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.formatting import is_same_item, reads_the_same
from fde_engine.documents.grammar import is_placeholder
from fde_engine.documents.items import Item, Vocabulary
from fde_engine.documents.outline import Outline
from fde_engine.documents.parsing import Parsed, parse
from fde_engine.engagement.facts import Answered, Proposed, Verdict, VerdictGiven
from fde_engine.engagement.renumbering import present_id
from fde_engine.engagement.state import Entry, State
from fde_engine.hashing import digest
from fde_engine.phases import PHASES, ROUND_PHASES, Phase, before, following


class Local(NamedTuple):
    """What the journal does not hold."""

    attempt_cap: int = 3
    tree: str | None = None  # The code in this machine's repo, if it has one that is not behind.
    trusted: str = ""  # The hash of the plan's commands that were trusted here.
    faults: tuple[str, ...] = ()  # Why the journal could not be read whole.
    needs_upgrade: bool = False  # One of the faults is that a later release wrote to the journal.
    offline: bool = False  # The store did not answer, so the journal is this machine's copy.


class Engagement:
    def __init__(
        self,
        slug: str,
        state: State,
        texts: Mapping[str, str],
        vocabulary: Vocabulary,
        local: Local,
        blob_text: Callable[[str], str],
        outlines: Mapping[str, Outline] = {},
    ) -> None:
        """`texts` holds each authored document by name. `blob_text` gives an earlier version, or "" if it is lost.

        `outlines` holds those that are known already, by their text.
        """
        self.slug = slug
        self.state = state
        self.texts = texts
        self.vocabulary = vocabulary
        self.local = local
        self.phase: Phase = state.phase
        self.parsed: dict[str, Parsed] = {
            name: parse(AUTHORED[name], text, vocabulary, outlines.get(text, ())) for name, text in texts.items()
        }
        self.by_id = {item.id: item for parsed in self.parsed.values() for item in parsed.items}
        for id, entry in state.requests.items():  # Needs, checks and milestones cite a request as they do an item.
            self.by_id[id] = Item(id, entry.fact.title, path="", line=0, prose=entry.fact.text)
        self._blob_text = blob_text
        self._outlines = outlines
        self._item_hashes: dict[Item, str] = {}
        self._earlier: dict[str, Engagement] = {}

    def with_texts(self, texts: Mapping[str, str]) -> "Engagement":
        """The engagement with drafts in place of some documents."""
        is_new_plan = "plan" in texts and not reads_the_same(texts["plan"], self.texts.get("plan", ""))
        return self._with_texts(texts, later_fields=self.vocabulary.later_fields or is_new_plan)

    def _with_texts(self, texts: Mapping[str, str], later_fields: bool) -> "Engagement":
        vocabulary = self.vocabulary._replace(later_fields=later_fields)
        return Engagement(
            self.slug, self.state, {**self.texts, **texts}, vocabulary, self.local, self._blob_text, self._outlines
        )

    def with_local(self, local: Local) -> "Engagement":
        return Engagement(self.slug, self.state, self.texts, self.vocabulary, local, self._blob_text, self._outlines)

    def with_versions(self, blobs: Mapping[str, str | None], *names: str) -> "Engagement":
        """The engagement with the named documents as they once were. An entry's `documents` gives the blobs."""
        wanted = {name: blobs.get(name) for name in names}
        key = digest(wanted)
        if key not in self._earlier:
            texts = {name: self._blob_text(blob) if blob else "" for name, blob in wanted.items()}
            later_fields = (
                wanted["plan"] in self.state.later_fields if "plan" in names else self.vocabulary.later_fields
            )
            self._earlier[key] = self._with_texts(texts, later_fields)
        return self._earlier[key]

    def stored_text(self, blob: str) -> str:
        """The text that a fact names, or nothing if it cannot be read."""
        return self._blob_text(blob)

    def items(self, letters: str) -> list[Item]:
        return [item for item in self.by_id.values() if item.id[0] in letters]

    @property
    def request(self) -> Item | None:
        """The request that began the present round."""
        return self.by_id.get(f"R{self.state.round}") if self.state.round_start else None

    @property
    def phases(self) -> tuple[Phase, ...]:
        """Those that the present round goes through."""
        return ROUND_PHASES if self.state.round_start else PHASES

    @property
    def next_phase(self) -> Phase:
        return following(self.phase, self.phases)

    @property
    def first_code_phase(self) -> Phase:
        return following("plan", self.phases)

    def reached(self, phase: Phase) -> bool:
        """Whether the work got this far. A stop jumps to retro without reaching the phases between."""
        if phase not in self.phases and phase != self.phase:  # Only the first round can have been there.
            return not self.state.is_small_job and any(visit.fact.phase == phase for visit in self.state.history)
        return phase == self.phase or not before(self.state.visit.furthest, phase)

    def verdict(self, assumption: str) -> Verdict | None:
        entry = self.state.verdicts.get(assumption)
        return entry.fact.verdict if entry and not self.dispute(assumption) else None

    def dispute(self, assumption: str) -> list[VerdictGiven]:
        """Each named person's verdict on the assumption, while they disagree."""
        return self.state.opinions[assumption].dispute

    @property
    def disputed(self) -> list[str]:
        return [assumption.id for assumption in self.items("A") if self.dispute(assumption.id)]

    def verdict_in_words(self, assumption: str) -> str:
        if sides := self.dispute(assumption):
            return "disputed: " + ", and ".join(f"{side.by} says {side.verdict}" for side in sides)
        return self.verdict(assumption) or "no verdict"

    def is_settled(self, assumption: Item) -> bool:
        """Whether it has a verdict that was given for its present wording."""
        if self.verdict(assumption.id) is None:
            return False
        return reads_the_same(self.state.verdicts[assumption.id].fact.title, assumption.title)

    @cached_property
    def answers(self) -> list[Entry[Answered]]:
        """The answers that stand, oldest first, each under the id that its topic has now."""
        standing = []
        for entry in self.state.answers:
            fact = entry.fact
            id = self.topic_id_now(fact.topic, entry.documents, fact.title, fact.question)
            standing.append(entry if id == fact.topic else entry._replace(fact=fact.model_copy(update={"topic": id})))
        return standing

    def answers_to(self, topic: str) -> list[Answered]:
        return [entry.fact for entry in self.answers if entry.fact.topic == topic]

    @cached_property
    def proposed(self) -> list[tuple[int, Proposed, Item]]:
        """Each open proposal, with its number and its topic. One lapses with its topic or its assumption's wording."""
        found = []
        for number, (key, entry) in enumerate(self.state.proposals.items(), 1):
            fact = entry.fact
            if key in self.state.proposal_rulings:
                continue
            assumption = self.by_id.get(fact.assumption)
            if fact.verdict and not (assumption and reads_the_same(assumption.title, fact.assumption_title)):
                continue
            topic = self.by_id.get(self.topic_id_now(fact.topic, entry.documents, fact.title, fact.question))
            if topic := topic or assumption:
                found.append((number, fact, topic))
        return found

    def topic_id_now(self, id: str, documents: Mapping[str, str | None], title: str = "", question: str = "") -> str:
        """The present id of what was this topic when an entry, whose `documents` are given, was recorded."""
        if documents.get("topics") == self.state.documents.get("topics"):
            return id
        return present_id(
            id, title, question, self.items("T"), lambda: self.with_versions(documents, "topics").items("T")
        )

    def proposal(self, assumption: str) -> Item | None:
        """The latest topic that proposes a verdict on the assumption. A proposal settles nothing."""
        topics = reversed(self.items("T"))
        return next((topic for topic in topics if topic.proposal and topic.tests == (assumption,)), None)

    def topic(self, name: str) -> Item | None:
        """The topic with this id, subject or assumption. A request, or an untested assumption, stands in for one."""
        id = name.strip().upper()
        for topic in self.items("T"):
            if id == topic.id or id in topic.tests or name.lower() in topic.covers:
                return topic
        return self.by_id.get(id) if id.startswith(("A", "R")) else None

    def open_questions(self, topic: Item) -> list[str]:
        """An answer to the topic as a whole, or to a question of the interviewer's own, leaves none open."""
        asked, questions = self._asked.get(topic.id, set()), topic.questions
        if asked.difference(questions):
            return []
        return [question for question in questions if question not in asked]

    def is_answered(self, topic: Item) -> bool:
        """Whether it was answered, at least in part, or parked."""
        return topic.id in self._asked

    @cached_property
    def _asked(self) -> dict[str, set[str]]:
        asked: dict[str, set[str]] = {}
        for answer in self.answers:
            asked.setdefault(answer.fact.topic, set()).add(answer.fact.question)
        return asked

    def item_hash(self, item: Item) -> str:
        """What a result is tied to: the item and the needs that it cites.

        If they were only reformatted since the item's last result, that result's hash stays theirs.
        """
        if item not in self._item_hashes:
            self._item_hashes[item] = self._hash_before_reformatting(item) or self.written_hash(item)
        return self._item_hashes[item]

    def written_hash(self, item: Item) -> str:
        return digest(item.meaning(), [need.meaning() for need in self._cited_needs(item)])

    def _cited_needs(self, item: Item) -> list[Item]:
        return [self.by_id[id] for id in item.needs if id in self.by_id]

    def _hash_before_reformatting(self, item: Item) -> str | None:
        results = self.state.results.get(item.id)
        if not results:
            return None
        recorded = results[-1].fact.item_hash
        if recorded == self.written_hash(item):
            return recorded
        first = next(entry for entry in results if entry.fact.item_hash == recorded)
        then = self.with_versions(first.documents, "architecture", "plan")
        old = then.by_id.get(item.id)
        if old is None or then.written_hash(old) != recorded:
            return None
        earlier, present = [old, *then._cited_needs(old)], [item, *self._cited_needs(item)]
        return recorded if len(earlier) == len(present) and all(map(is_same_item, earlier, present)) else None

    def covers(self, item: Item) -> dict[str, str]:
        """A hash of the item and of each need that it cites, from which a stale result can say what changed."""
        return {part.id: digest(part.meaning())[:12] for part in (item, *self._cited_needs(item))}

    def text_hash(self, name: str) -> str:
        return digest([line.rstrip() for line in self.texts.get(name, "").strip().split("\n")])

    def says_the_same(self, other: "Engagement", name: str) -> bool:
        """Whether a document differs between the two only in its formatting."""
        ours, theirs = self.parsed[name].items, other.parsed[name].items
        same_items = len(ours) == len(theirs) and all(map(is_same_item, ours, theirs))
        return same_items and reads_the_same(self.texts[name], other.texts[name])

    @property
    def tenancy(self) -> str:
        """What the architecture says under its Tenancy heading."""
        sections = self.parsed["architecture"].prose if "architecture" in self.parsed else {}
        for heading, text in sections.items():
            if "tenancy" in heading.lower() and text and not is_placeholder(text):
                return text
        return ""

    @property
    def uses_primitives(self) -> bool:
        """Whether the design rests on a platform. Where every need must name a primitive, silence counts as yes."""
        named = {need.primitive for need in self.items("N")}
        if "Primitive" in self.vocabulary.required_fields:
            return named != {"none"}
        return bool(named - {"", "none"})

    @property
    def is_outside_fulcra(self) -> bool:
        """Only for users' own templates, which know the opposite of `uses_primitives` by this name."""
        return not self.uses_primitives

    @cached_property
    def tree(self) -> str:
        """The current code: this machine's if it has a repo, else the integration head's."""
        if self.local.tree is not None:
            return self.local.tree
        return self.state.heads[0].tree if self.state.heads else ""

    @property
    def commands(self) -> list[Item]:
        """Every item of the plan that holds a command, set-up first."""
        return [item for item in self.items("S") + self.items("VM") if item.all_commands]

    @property
    def commands_hash(self) -> str:
        return digest(sorted({command for item in self.commands for command in item.all_commands}))

    @property
    def trusted(self) -> bool:
        return not self.commands or self.local.trusted == self.commands_hash
