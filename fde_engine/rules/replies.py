"""What a person's reply adds to the interview: new answers, corrections and verdicts."""

from collections.abc import Iterator
from typing import NamedTuple

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Answered, Verdict, VerdictGiven
from fde_engine.errors import FdeError, UsageError
from fde_engine.remedies import Action, Remedy
from fde_engine.rules.interview_gate import how_to_settle
from fde_engine.text import one_line


class Reply(NamedTuple):
    """What the client said about one topic."""

    topic: str
    answers: dict[str, str]  # By question. The empty question is the topic as a whole.
    verdicts: dict[str, Verdict]
    parked: bool = False


class Voice(NamedTuple):
    """Who gives a reply, and what they mean it to undo."""

    by: str = ""
    corrects: str = ""  # Some words of the answer that it replaces.
    settles: bool = False  # Its verdicts end disputes.


UNNAMED = Voice()


def new_facts(engagement: Engagement, reply: Reply, voice: Voice) -> list[Answered | VerdictGiven]:
    """Saying again what one said last adds nothing, so a repeat is harmless."""
    topic = _topic(engagement, reply.topic)
    voice = voice._replace(by=one_line(voice.by))
    answers = list(_answers(topic, reply, voice.by))
    if voice.corrects:
        answers = _as_correction(engagement, topic, answers, voice.corrects)
    else:
        answers = [answer for answer in answers if not _repeats(engagement, answer)]
    if voice.settles:
        _check_settlement(engagement, reply, voice)
    return [*answers, *_new_verdicts(engagement, topic, reply, voice)]


def is_news(engagement: Engagement, given: VerdictGiven) -> bool:
    """One who repeats what a settlement overruled, as a mail that is read twice does, opens no new dispute."""
    id = given.assumption
    opinions = engagement.state.opinions[id]
    stands = engagement.verdict(id) == given.verdict and engagement.is_settled(engagement.by_id[id])
    if not given.by:
        return not stands
    if opinions.was_overruled(given):
        return False
    return not (opinions.holds(given) and (stands or opinions.dispute))


def require_topics(engagement: Engagement) -> None:
    if not engagement.items("T"):
        hint = Remedy("They are drawn up on entering the interview.", Action("next", engagement.slug))
        raise FdeError("no-topics", "interview/plan.md holds no topics yet.", hint)


def _answers(topic: Item, reply: Reply, by: str) -> Iterator[Answered]:
    texts = {question: text.strip() for question, text in reply.answers.items() if text.strip()}
    if reply.parked:
        texts.setdefault("", "")  # An empty question stands for the topic as a whole.
    for question, text in texts.items():
        parked = reply.parked and not question
        yield Answered(topic=topic.id, title=topic.title, question=question, text=text, parked=parked, by=by)


def _repeats(engagement: Engagement, said: Answered) -> bool:
    earlier = [
        answer
        for answer in engagement.answers_to(said.topic)
        if answer.question == said.question and answer.by.casefold() == said.by.casefold()
    ]
    return bool(earlier) and (earlier[-1].text, earlier[-1].parked) == (said.text, said.parked)


def _as_correction(engagement: Engagement, topic: Item, answers: list[Answered], words: str) -> list[Answered]:
    if len(answers) != 1:
        raise UsageError("A correction has no words of its own.", "Give the whole answer as it should stand.")
    (new,) = answers
    standing = engagement.answers_to(topic.id)
    if any(answer.corrects and (answer.text, answer.by) == (new.text, new.by) for answer in standing):
        return []
    wanted = one_line(words).casefold()
    meant = [answer for answer in standing if one_line(answer.text).casefold() == wanted]
    meant = meant or [answer for answer in standing if wanted in one_line(answer.text).casefold()]
    if len(meant) > 1:
        meant = [answer for answer in meant if answer.by.casefold() == new.by.casefold()] or meant
        meant = [answer for answer in meant if new.question and answer.question == new.question] or meant
    meant = list({answer.key: answer for answer in meant}.values())  # The same thing may have been said twice.
    if len(meant) != 1:
        listed = "".join(f'\n  - {answer.by or "Unnamed"}: "{one_line(answer.text)}"' for answer in meant or standing)
        message = f'{len(meant) or "No"} answers to {topic.id} hold the words "{words}".{listed}'
        raise FdeError("unknown-answer", message, "Nothing was recorded. Give words that just one of its answers has.")
    (old,) = meant
    question = "" if new.parked else new.question or old.question
    return [new.model_copy(update={"question": question, "corrects": old.key})]


def _check_settlement(engagement: Engagement, reply: Reply, voice: Voice) -> None:
    if not (voice.by and reply.verdicts):
        raise UsageError("A dispute is settled by a named person, with a verdict.", "Say who decides, and what.")
    if not any(engagement.dispute(id) or engagement.verdict(id) == word for id, word in reply.verdicts.items()):
        message = f"Nobody disputes {' or '.join(reply.verdicts)}, so there is nothing to settle."
        raise FdeError("not-disputed", message, "Nothing was recorded. Give it as an ordinary verdict.")


def _new_verdicts(engagement: Engagement, topic: Item, reply: Reply, voice: Voice) -> Iterator[VerdictGiven]:
    for id, verdict in reply.verdicts.items():
        assumption = engagement.by_id.get(id)
        if assumption is None:
            known = ", ".join(item.id for item in engagement.items("A")) or "none"
            raise FdeError("unknown-item", f"The brief has no assumption {id}.", f"Its assumptions are: {known}.")
        is_disputed = bool(engagement.dispute(id))
        if is_disputed and not voice.by:
            message = f"Nothing was recorded: the verdict names nobody, and {id} is {engagement.verdict_in_words(id)}."
            raise FdeError("disputed", message, how_to_settle(engagement, id))
        settles = voice.settles and is_disputed
        given = VerdictGiven(
            assumption=id, title=assumption.title, verdict=verdict, topic=topic.id, by=voice.by, settles=settles
        )
        if settles or is_news(engagement, given):
            yield given


def _topic(engagement: Engagement, name: str) -> Item:
    if topic := engagement.topic(name):
        return topic
    if engagement.request and not engagement.items("T"):
        raise FdeError("unknown-item", f"There is no topic '{name}'.", f"Record it under {engagement.request.id}.")
    require_topics(engagement)
    known = ", ".join(topic.id for topic in engagement.items("T"))
    raise FdeError(
        "unknown-item", f"There is no topic '{name}'.", f"Use one of {known}, or add it to interview/plan.md."
    )
