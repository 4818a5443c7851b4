"""`answer`: recording what the client said in the interview, and answering a worker's question (Q1)."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from fde_engine import limits
from fde_engine.delegation.questions import deliver_answer
from fde_engine.documents import values
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Answered, Fact, QuestionAnswered, Verdict, VerdictGiven
from fde_engine.errors import FdeError, UsageError, required
from fde_engine.intake import questionnaire
from fde_engine.intake.extract import extract, read_file
from fde_engine.intake.questionnaire import Reply
from fde_engine.remedies import Action, Remedy
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read
from fde_engine.text import one_line


class Recorded(NamedTuple):
    """What an answer added. Both are empty when it repeats what was said last."""

    topics: dict[str, str]  # "answered" or "parked", by topic.
    verdicts: dict[str, Verdict]


class Relayed(NamedTuple):
    """A worker's question that was answered, and the agent that was told. A local worker is not waiting to be told."""

    question: str
    to: str


def answer(
    context: Context, slug: str, topic: str, text: str, asked: str, verdicts: dict[str, Verdict], park: bool
) -> Recorded | Relayed:
    """`topic` is a topic of the interview, or a worker's question. `asked` is the question as it was put."""
    id, asked = topic.strip().upper(), one_line(asked)
    if re.fullmatch(r"Q\d+", id):
        if verdicts or park:
            hint = "Nothing was recorded. Answer it in words alone, and give any verdict under its own topic."
            raise UsageError(f"{id} is a worker's question, so it takes no verdict and cannot be parked.", hint)
        done: Recorded | Relayed = answer_worker(context, slug, id, text)
    else:
        question = "" if park else asked  # A topic is parked as a whole.
        done = record_reply(context, slug, Reply(topic, {question: text}, verdicts, park))
    if asked and (park or isinstance(done, Relayed) or not text.strip()):
        context.warn("The question as you put it is not kept: it goes only with the client's answer to a topic.")
    return done


def answer_worker(context: Context, slug: str, id: str, text: str) -> Relayed:
    """Record the answer to a worker's question, and send it on if that worker waits on the bus."""
    context.require_person("answer")
    text = required(text, "The answer")
    with open_to_edit(context, slug) as session:
        waiting = session.state.open_questions
        if id not in waiting:
            hint = f"The open questions are: {', '.join(waiting) or 'none'}."
            raise FdeError("unknown-item", f"No worker is waiting on {id}.", hint)
        attempt, question = waiting[id]
        session.record(QuestionAnswered(attempt=attempt.id, question=question, text=text))
        if not attempt.is_delegated:  # The prompt of the next attempt holds the answer.
            return Relayed(id, "")
        deliver_answer(context, attempt, text)
        return Relayed(id, attempt.agent)


def record_reply(context: Context, slug: str, reply: Reply) -> Recorded:
    context.require_person("answer")
    if not (any(text.strip() for text in reply.answers.values()) or reply.parked or reply.verdicts):
        raise UsageError("The answer is empty.", "Give the client's words, or park the topic.")
    with open_to_edit(context, slug, push=True) as session:
        facts = _facts(session.engagement, reply)
        session.record(*facts)
        return _recorded(facts)


def answer_from_file(context: Context, slug: str, path: Path) -> Recorded:
    """Record a questionnaire that came back: all of it, or none."""
    context.require_person("answer")
    found = extract(path.name, read_file(path))
    text = found.text
    if text is None:
        raise FdeError("bad-questionnaire", found.warnings[0], "Nothing was recorded.")
    limits.check_document(path, text.encode())
    with open_to_edit(context, slug, push=True) as session:
        _require_topics(session.engagement)
        replies, problems = questionnaire.read(str(path), text, session.engagement)
        if problems:
            lines = "".join(f"\n  - {one.path}:{one.line}: {one.message} {one.fix}" for one in problems)
            raise FdeError("bad-questionnaire", f"Nothing was recorded:{lines}", "Correct the file and try again.")
        if not replies:
            hint = Remedy("Put each answer under a heading like '### T1'.", Action("questionnaire", slug))
            raise FdeError("bad-questionnaire", f"{path} holds no answers.", hint)
        facts = [fact for reply in replies for fact in _facts(session.engagement, reply)]
        session.record(*facts)
        return _recorded(facts)


def blank_questionnaire(context: Context, slug: str) -> str:
    engagement = open_to_read(context, slug).engagement
    _require_topics(engagement)
    return context.templates.render("questionnaire.md.j2", engagement=engagement)


def parse_verdicts(given: Mapping[Verdict, Iterable[str]]) -> dict[str, Verdict]:
    """Turn the ids that were typed for each verdict into one verdict for each assumption."""
    found: dict[str, Verdict] = {}
    for verdict, typed in given.items():
        try:
            ids = [id for text in typed for id in values.ids(text, "A")]
        except ValueError as cause:
            raise UsageError(f"A verdict is for an assumption: {cause}.", "Give an id such as A1.") from None
        for id in ids:
            if found.setdefault(id, verdict) != verdict:
                raise UsageError(f"{id} cannot be both {found[id]} and {verdict}.", "Give it one verdict.")
    return found


def _recorded(facts: list[Fact]) -> Recorded:
    topics = {fact.topic: "parked" if fact.parked else "answered" for fact in facts if isinstance(fact, Answered)}
    return Recorded(topics, {fact.assumption: fact.verdict for fact in facts if isinstance(fact, VerdictGiven)})


def _facts(engagement: Engagement, reply: Reply) -> list[Fact]:
    """What the reply adds. Saying again what was said last adds nothing, so a repeat is harmless."""
    topic = _topic(engagement, reply.topic)
    return [*_new_answers(engagement, topic, reply), *_new_verdicts(engagement, topic, reply)]


def _new_answers(engagement: Engagement, topic: Item, reply: Reply) -> Iterator[Answered]:
    latest = {entry.fact.question: entry.fact for entry in engagement.state.answers if entry.fact.topic == topic.id}
    answers = {question: text.strip() for question, text in reply.answers.items() if text.strip()}
    if reply.parked:
        answers.setdefault("", "")  # An empty question stands for the topic as a whole.
    for question, text in answers.items():
        parked = reply.parked and not question
        said = Answered(topic=topic.id, title=topic.title, question=question, text=text, parked=parked)
        if latest.get(question) != said:
            yield said


def _new_verdicts(engagement: Engagement, topic: Item, reply: Reply) -> Iterator[VerdictGiven]:
    for id, verdict in reply.verdicts.items():
        assumption = engagement.by_id.get(id)
        if assumption is None:
            known = ", ".join(item.id for item in engagement.items("A")) or "none"
            raise FdeError("unknown-item", f"The brief has no assumption {id}.", f"Its assumptions are: {known}.")
        if engagement.verdict(id) != verdict or not engagement.is_settled(assumption):
            yield VerdictGiven(assumption=id, title=assumption.title, verdict=verdict, topic=topic.id)


def _topic(engagement: Engagement, name: str) -> Item:
    if topic := engagement.topic(name):
        return topic
    if engagement.request and not engagement.items("T"):
        raise FdeError("unknown-item", f"There is no topic '{name}'.", f"Record it under {engagement.request.id}.")
    _require_topics(engagement)
    known = ", ".join(topic.id for topic in engagement.items("T"))
    raise FdeError(
        "unknown-item", f"There is no topic '{name}'.", f"Use one of {known}, or add it to interview/plan.md."
    )


def _require_topics(engagement: Engagement) -> None:
    if not engagement.items("T"):
        hint = Remedy("They are drawn up on entering the interview.", Action("next", engagement.slug))
        raise FdeError("no-topics", "interview/plan.md holds no topics yet.", hint)
