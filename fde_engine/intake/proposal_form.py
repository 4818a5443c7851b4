"""Reading proposed answers, and holding each to a quote that is really in a source."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from fde_engine.documents import grammar, quotes, values
from fde_engine.documents.grammar import Section
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Proposed, Quote, Verdict
from fde_engine.intake.questionnaire import verdict_named
from fde_engine.rules.proposals import source_texts
from fde_engine.text import one_line

_KEYS = ("Quote", "Answer", "Verdict", "Question", "Source")


class Draft(NamedTuple):
    """A proposal as its proposer gave it. It has no speaker and no time, because only the source can tell those."""

    where: str  # How a message names it.
    topic: str
    quote: str = ""
    answer: str = ""
    verdict: str = ""
    question: str = ""
    source: str = ""


class _Found(NamedTuple):
    source: str
    passage: quotes.Passage


def read_drafts(name: str, text: str) -> tuple[list[Draft], list[str]]:
    """Each heading with an id is one proposal. The second list says what is wrong with the form."""
    sections, problems = grammar.sections(name, text)
    faults = [f"{name}:{problem.line}: {problem.message} {problem.fix}" for problem in problems]
    drafts = []
    for section in sections:
        if section.id:
            drafts.append(_draft(name, section, faults))
        elif any((field := grammar.field(line)) and field.key == "Quote" for line in section.body):
            faults.append(
                f"{name}:{section.line}: A Quote stands under no topic. Put a heading like '### T1' above it."
            )
    return drafts, faults


def _draft(name: str, section: Section, faults: list[str]) -> Draft:
    fields: dict[str, list[str]] = {}
    key = ""
    for line in section.body:
        field = grammar.field(line)
        if field and (field.bulleted or field.key in _KEYS):
            key = field.key
            if key in fields:
                faults.append(f"{name}:{line.number}: {key} is given twice. Give each proposal a heading of its own.")
            elif key not in _KEYS:
                fix = f"Use {', '.join(_KEYS)}. The speaker and the time are taken from the source."
                faults.append(f"{name}:{line.number}: A proposal has no field {key}. {fix}")
            fields[key] = [field.value]
        elif key:
            fields[key].append(line.text)
        elif line.text.strip():
            faults.append(f"{name}:{line.number}: This line is in no field. Start it with '- Quote:' or '- Answer:'.")
    given = {key.lower(): one_line(" ".join(lines)) for key, lines in fields.items() if key in _KEYS}
    return Draft(f"{name}:{section.line}", section.id, **given)


def grounded(engagement: Engagement, drafts: Sequence[Draft]) -> tuple[list[Proposed], list[str]]:
    """The proposals that are new, in the order in which they were said, and what is wrong with any draft."""
    texts = source_texts(engagement)
    placed, faults = [], []
    for draft in drafts:
        try:
            found = _find(draft, texts)
            placed.append(((list(texts).index(found.source), found.passage.place), _proposed(engagement, draft, found)))
        except ValueError as cause:
            faults.append(f"{draft.where}: {cause}")
    by_key = {fact.key: fact for _, fact in sorted(placed, key=lambda pair: pair[0])}
    return [fact for key, fact in by_key.items() if key not in engagement.state.proposals], faults


def _proposed(engagement: Engagement, draft: Draft, found: _Found) -> Proposed:
    topic = engagement.topic(draft.topic)
    if topic is None:
        known = ", ".join(item.id for item in engagement.items("TA"))
        raise ValueError(f"There is no topic or assumption {draft.topic}. Use one of {known}.")
    assumption = _assumption(engagement, draft, topic) if draft.verdict else None
    turn = found.passage.turn
    return Proposed(
        topic=topic.id,
        title=topic.title,
        question=_question(draft.question, topic),
        text=one_line(draft.answer),
        assumption=assumption.id if assumption else "",
        assumption_title=assumption.title if assumption else "",
        verdict=_verdict(draft.verdict),
        speaker=turn.speaker,
        quote=Quote(source=found.source, words=found.passage.words, time=turn.time, machine_heard=turn.machine_heard),
    )


def _verdict(word: str) -> Verdict | None:
    try:
        return verdict_named(values.simplified(word)) if word else None
    except ValueError as cause:
        raise ValueError(f"Verdict: {cause}.") from None


def _assumption(engagement: Engagement, draft: Draft, topic: Item) -> Item:
    named = draft.topic.strip().upper()
    ids = (named,) if named.startswith("A") else topic.tests
    if len(ids) != 1 or ids[0] not in engagement.by_id:
        raise ValueError(f"{topic.id} does not test just one assumption. Propose the verdict under an id such as A1.")
    return engagement.by_id[ids[0]]


def _question(given: str, topic: Item) -> str:
    by_name = {str(number): question for number, question in enumerate(topic.questions, 1)}
    by_name |= {question: question for question in topic.questions}
    if given and given not in by_name:
        raise ValueError(f"{topic.id} has no such question. Give its number, from 1 to {len(topic.questions)}.")
    return by_name.get(given, "")


def _find(draft: Draft, texts: Mapping[str, str]) -> _Found:
    if not draft.quote.strip():
        raise ValueError(f"The proposal for {draft.topic} has no Quote. Give the words that it rests on, exactly.")
    paths = _sources_named(draft.source, texts)
    found = [_Found(path, passage) for path in paths for passage in quotes.passages(draft.quote, texts[path])]
    if not found and quotes.is_short(draft.quote):
        raise ValueError(f'The quote "{draft.quote}" is too short. Give {quotes.FEWEST_WORDS} words or a sentence.')
    if not found:
        where = draft.source or "any source"
        fix = "Copy one speaker's words exactly, with nothing left out, or drop the proposal."
        raise ValueError(f'The quote "{draft.quote}" is not in {where}. {fix}')
    # A mail that repeats someone's words, or a deck that has them too, gives way to where they were said.
    first_hand = [one for one in found if one.passage.turn.speaker and not one.passage.turn.quoted] or found
    speakers = dict.fromkeys(one.passage.turn.speaker for one in first_hand)
    if len(speakers) > 1:
        raise ValueError(f'"{draft.quote}" was said by {" and by ".join(speakers)}. Quote more, to tell them apart.')
    if len({one.passage.words for one in first_hand if one.source == first_hand[0].source}) > 1:
        whole = [one for one in first_hand if _letters(one.passage.words) == _letters(draft.quote)]
        if not whole:
            raise ValueError(f'"{draft.quote}" stands in several sentences. Quote the whole of the one that you mean.')
        return whole[0]
    return first_hand[0]


def _sources_named(name: str, texts: Mapping[str, str]) -> list[str]:
    """A source goes by the path of its text, or by its original's name. With no name, it may be any."""
    if not name:
        return list(texts)
    file = PurePosixPath(name.strip("` ")).name
    paths = [path for path in texts if PurePosixPath(path).name in (file, f"{file}.md")]
    if not paths:
        raise ValueError(f"There is no source {name} with a text. Use one of: {', '.join(texts) or 'none yet'}.")
    return paths


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
