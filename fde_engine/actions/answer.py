"""`answer`: recording what the client said."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from fde_engine import limits
from fde_engine.documents import values
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Answered, Fact, Verdict, VerdictGiven
from fde_engine.errors import FdeError, UsageError
from fde_engine.intake import questionnaire
from fde_engine.intake.extract import extract, read_file
from fde_engine.intake.questionnaire import Reply
from fde_engine.remedies import Action, Remedy
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read


def record_reply(context: Context, slug: str, reply: Reply) -> list[Fact]:
    context.require_person("answer")
    if not (any(text.strip() for text in reply.answers.values()) or reply.parked or reply.verdicts):
        raise UsageError("The answer is empty.", "Give the client's words, or park the topic.")
    with open_to_edit(context, slug, push=True) as session:
        facts = _facts(session.engagement, reply)
        session.record(*facts)
        return facts


def answer_from_file(context: Context, slug: str, path: Path) -> list[Fact]:
    """All of it is recorded, or none."""
    context.require_person("answer")
    found = extract(path.name, read_file(path))
    if (text := found.text) is None:
        raise FdeError("bad-questionnaire", found.warnings[0], "Nothing was recorded.")
    limits.check_document(path, text.encode())
    with open_to_edit(context, slug, push=True) as session:
        _require_topics(session.engagement)
        replies, problems = questionnaire.read(str(path), text, session.engagement)
        if problems:
            lines = "".join(f"\n  - {p.path}:{p.line}: {p.message} {p.fix}" for p in problems)
            raise FdeError("bad-questionnaire", f"Nothing was recorded:{lines}", "Correct the file and try again.")
        if not replies:
            hint = Remedy("Put each answer under a heading like '### T1'.", Action("questionnaire", slug))
            raise FdeError("bad-questionnaire", f"{path} holds no answers.", hint)
        facts = [fact for reply in replies for fact in _facts(session.engagement, reply)]
        session.record(*facts)
        return facts


def blank_questionnaire(context: Context, slug: str) -> str:
    engagement = open_to_read(context, slug).engagement
    _require_topics(engagement)
    return context.templates.render("questionnaire.md.j2", engagement=engagement)


def parse_verdicts(given: Mapping[Verdict, Iterable[str]]) -> dict[str, Verdict]:
    """From the ids typed after each flag to one verdict for each assumption."""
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


def _facts(engagement: Engagement, reply: Reply) -> list[Fact]:
    """What the reply adds. Saying again what was said last adds nothing, so a repeat is harmless."""
    topic, state = _topic(engagement, reply.topic), engagement.state
    latest = {(entry.fact.topic, entry.fact.question): entry.fact for entry in state.answers}
    answers = {question: text.strip() for question, text in reply.answers.items() if text.strip()}
    if reply.parked:
        answers.setdefault("", "")
    facts: list[Fact] = []
    for question, text in answers.items():
        parked = reply.parked and not question
        said = Answered(topic=topic.id, title=topic.title, question=question, text=text, parked=parked)
        if latest.get((topic.id, question)) != said:
            facts.append(said)
    for id, verdict in reply.verdicts.items():
        if id not in engagement.by_id:
            known = ", ".join(assumption.id for assumption in engagement.items("A")) or "none"
            raise FdeError("unknown-item", f"The brief has no assumption {id}.", f"Its assumptions are: {known}.")
        if engagement.verdict(id) != verdict or not engagement.is_settled(engagement.by_id[id]):
            facts.append(VerdictGiven(assumption=id, title=engagement.by_id[id].title, verdict=verdict, topic=topic.id))
    return facts


def _topic(engagement: Engagement, name: str) -> Item:
    _require_topics(engagement)
    if topic := engagement.topic(name):
        return topic
    known = ", ".join(topic.id for topic in engagement.items("T"))
    raise FdeError(
        "unknown-item", f"There is no topic '{name}'.", f"Use one of {known}, or add it to interview/plan.md."
    )


def _require_topics(engagement: Engagement) -> None:
    if not engagement.items("T"):
        hint = Remedy("They are drawn up on entering the interview.", Action("next", engagement.slug))
        raise FdeError("no-topics", "interview/plan.md holds no topics yet.", hint)
