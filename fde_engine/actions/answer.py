"""`answer`: recording what the client said in the interview, and answering a worker's question (Q1)."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fde_engine.actions.rule_on_guesses import is_a_guess, rule_on_guesses
from fde_engine.delegation.questions import deliver_answer
from fde_engine.documents import values
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Answered, Fact, QuestionAnswered, Verdict, VerdictGiven
from fde_engine.errors import FdeError, UsageError, required
from fde_engine.remedies import do
from fde_engine.rules import approvals
from fde_engine.rules.interview_gate import how_to_settle
from fde_engine.rules.replies import UNNAMED, Reply, Voice, new_facts
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.text import one_line


class Recorded(NamedTuple):
    """What an answer added. All are empty when it repeats what was said last."""

    topics: dict[str, str]  # "answered" or "parked", by topic.
    verdicts: dict[str, Verdict]
    disputed: Sequence[str] = ()  # The assumptions on which its verdicts differ from another person's.


class Relayed(NamedTuple):
    """A worker's question that was answered, and the agent that was told. A local worker is not waiting to be told."""

    question: str
    to: str


def answer(
    context: Context,
    slug: str,
    topic: str,
    text: str,
    asked: str,
    verdicts: dict[str, Verdict],
    park: bool,
    voice: Voice = UNNAMED,
) -> Recorded | Relayed:
    """`topic` is a topic of the interview, a guess or a worker's question. `asked` is the question as it was put."""
    id, asked = topic.strip().upper(), one_line(asked)
    if re.fullmatch(r"Q\d+", id):
        if verdicts or park:
            hint = "Nothing was recorded. Answer it in words alone, and give any verdict under its own topic."
            raise UsageError(f"{id} is a worker's question, so it takes no verdict and cannot be parked.", hint)
        if voice.corrects or voice.settles:
            raise UsageError(f"{id} is a worker's question, so it corrects and settles nothing.", "Answer it in words.")
        text = f"{one_line(voice.by)} says: {text}" if voice.by.strip() and text.strip() else text
        done: Recorded | Relayed = answer_worker(context, slug, id, text)
    elif is_a_guess(id) or any(map(is_a_guess, verdicts)):
        on_guesses: dict[str, Verdict] = {id: "parked", **verdicts} if park else verdicts
        return Recorded({}, rule_on_guesses(context, slug, on_guesses, text, voice.by))
    else:
        question = "" if park else asked  # A topic is parked as a whole.
        done = record_reply(context, slug, Reply(topic, {question: text}, verdicts, park), voice)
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


def record_reply(context: Context, slug: str, reply: Reply, voice: Voice = UNNAMED) -> Recorded:
    return record_replies(context, slug, [reply], voice)


def record_replies(context: Context, slug: str, replies: Sequence[Reply], voice: Voice) -> Recorded:
    """They are one event, so that if one is refused, none is recorded."""
    context.require_person("answer")
    for reply in replies:
        if not (any(text.strip() for text in reply.answers.values()) or reply.parked or reply.verdicts):
            raise UsageError("The answer is empty.", "Give the client's words, or park the topic.")
    with open_to_edit(context, slug, push=True) as session:
        return record_said(session, [fact for reply in replies for fact in new_facts(session.engagement, reply, voice)])


def record_said(session: Session, facts: Sequence[Fact]) -> Recorded:
    """Every answer and verdict is recorded here. It says what the speaker may not expect to come of them."""
    answers = [fact for fact in facts if isinstance(fact, Answered)]
    verdicts = {fact.assumption: fact.verdict for fact in facts if isinstance(fact, VerdictGiven)}
    answered_again = dict.fromkeys(answer.topic for answer in answers if _answers_again(session.engagement, answer))
    _tell_of_undone_approval(session, verdicts)
    session.record(*facts)
    engagement = session.engagement
    if answered_again:
        message = f"The same person's earlier answer to {', '.join(answered_again)} stands too."
        session.context.warn(message, do("correct-answer"))
    disputed = [id for id in verdicts if engagement.dispute(id)]
    for id in disputed:
        session.context.warn(f"{id} is {engagement.verdict_in_words(id)}.", how_to_settle(engagement, id))
    return Recorded(
        {answer.topic: "parked" if answer.parked else "answered" for answer in answers},
        {id: verdict for id, verdict in verdicts.items() if id not in disputed},
        disputed,
    )


def _tell_of_undone_approval(session: Session, verdicts: Mapping[str, Verdict]) -> None:
    """A person at a terminal can still draw back. A script cannot be asked, so it is told and goes on."""
    ids = approvals.undone_by(session.engagement, verdicts)
    if not ids:
        return
    context = session.context
    what = " and ".join(f"{'kills' if verdicts[id] == 'killed' else 'revives'} {id}" for id in ids)
    context.warn(f"This {what}, so the architecture will need approving again.")
    if context.how == "terminal" and not context.progress.confirm("Record it?"):
        raise FdeError("declined", "Nothing was recorded.", "The architecture's approval stands.")


def _answers_again(engagement: Engagement, said: Answered) -> bool:
    if not said.by or said.corrects or said.quote:
        return False
    earlier = (answer for answer in engagement.answers_to(said.topic) if not answer.parked)
    return any((answer.by.casefold(), answer.question) == (said.by.casefold(), said.question) for answer in earlier)


def parse_verdicts(given: Mapping[Verdict, Iterable[str]]) -> dict[str, Verdict]:
    """Turn the ids that were typed for each verdict into one verdict for each assumption or guess."""
    found: dict[str, Verdict] = {}
    for verdict, typed in given.items():
        try:
            ids = [id for text in typed for id in _ids(text)]
        except ValueError as cause:
            raise UsageError(f"A verdict is for an assumption: {cause}.", "Give an id such as A1.") from None
        for id in ids:
            if found.setdefault(id, verdict) != verdict:
                raise UsageError(f"{id} cannot be both {found[id]} and {verdict}.", "Give it one verdict.")
    return found


def _ids(typed: str) -> Sequence[str]:
    words = typed.upper().replace(",", " ").split()
    return words if words and all(map(is_a_guess, words)) else values.ids(typed, "A")
