"""The interview at a terminal: one question at a time, each answer stored at once."""

import re

from fde_engine.actions.answer import record_reply
from fde_engine.cli.terminal.prompts import ask, choose, heading, show
from fde_engine.cli.terminal.proposals import put_proposals
from fde_engine.cli.terminal.sitting import Sitting
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Verdict
from fde_engine.rules import question_batches
from fde_engine.rules.replies import Reply, Voice
from fde_engine.session.open import open_to_read

_VERDICTS: dict[str, Verdict] = {"validated": "validated", "killed": "killed", "parked": "parked"}


def conduct(sitting: Sitting, engagement: Engagement, asked: set[str], adaptive: bool = False) -> bool:
    """Ask about the open topics that are not yet in `asked`, and say whether there was anything.

    If `adaptive`, verdicts wait until no question is left, so that a worker can read the answers and propose them.
    """
    if put_proposals(sitting.context, engagement):
        return True  # What is still open is known only once the engagement is read again.
    if engagement.disputed:
        _settle_dispute(sitting, engagement, engagement.by_id[engagement.disputed[0]])
        return True
    unsettled = {item.id: item for item in engagement.items("A") if not engagement.is_settled(item)}
    batch = [question.topic for question in question_batches.next_batch(engagement)]
    in_order = dict.fromkeys(question.topic for question in question_batches.open_questions(engagement))
    due = [topic for topic in in_order if topic.id not in asked and _is_open(engagement, topic, unsettled)]
    fresh = [topic for topic in due if not engagement.is_answered(topic)]
    needed = [topic for topic in fresh if topic.is_required or topic.tests or topic in batch]
    if not (needed or unsettled):
        return False
    if not asked:
        heading("The interview")
        show("Each answer is stored at once. Enter skips a question, /park sets a topic aside, and /quit stops.")
        show("/by NAME says who is speaking from then on, and /correct TEXT replaces the last answer.")
    asked.update(topic.id for topic in due)
    to_settle = {} if adaptive and needed else unsettled
    for position, topic in enumerate(needed, 1):
        _ask_about(sitting, engagement, topic, f" ({position} of {len(needed)})")
        for id in topic.tests:
            if id in to_settle:
                _settle(sitting, engagement, topic.id, to_settle.pop(id))
    for assumption in to_settle.values():
        _settle(sitting, engagement, assumption.id, assumption)
    _offer_more(sitting, engagement.slug)
    return True


def _is_open(engagement: Engagement, topic: Item, unsettled: dict[str, Item]) -> bool:
    """A topic that is there only to test assumptions is dropped once they are settled, or it proposes a verdict."""
    if not engagement.open_questions(topic):
        return False
    if topic.is_required or not topic.tests:
        return True
    return not topic.proposal and any(id in unsettled for id in topic.tests)


def _offer_more(sitting: Sitting, slug: str) -> None:
    """Each topic has had its most decisive question. The others are offered a batch at a time."""
    engagement = open_to_read(sitting.context, slug).engagement
    questions = [one for one in question_batches.open_questions(engagement) if one.text not in sitting.questions_put]
    sitting.questions_put.update(question.text for question in questions)
    for start in range(0, len(questions), question_batches.BATCH):
        batch = questions[start : start + question_batches.BATCH]
        heading(f"{len(questions) - start} optional question(s) remain")
        if choose(f"Go through the next {len(batch)}?", "yes", "no", default="no") == "no":
            return
        for topic, question in batch:
            heading(f"{topic.id}: {topic.title}")
            _put(sitting, slug, topic, question)


def _ask_about(sitting: Sitting, engagement: Engagement, topic: Item, position: str) -> None:
    heading(f"{topic.id}: {topic.title}{position}")
    for line in re.findall(r"^(?:Why it matters|Hypothesis):.*", topic.prose, re.M):
        show(line, "dim")
    for earlier in engagement.answers:
        if earlier.fact.topic in topic.follows:
            show(f"You said: {earlier.fact.text}", "dim")
    questions = engagement.open_questions(topic)
    if not topic.is_required:
        _put(sitting, engagement.slug, topic, questions[0])
        return
    while not any(_put(sitting, engagement.slug, topic, question) for question in questions):
        show("This topic needs an answer. If nobody can give one yet, type /park and the reason.", "yellow")


def _put(sitting: Sitting, slug: str, topic: Item, question: str) -> bool:
    """Ask one question, and say whether it was answered or its topic was parked."""
    sitting.questions_put.add(question)
    text = sitting.read_answer(question)
    if parking := re.match(r"/park\b(.*)", text, re.I):
        sitting.record(slug, Reply(topic.id, {"": parking[1]}, {}, parked=True))
    elif text:
        sitting.record(slug, Reply(topic.id, {question: text}, {}))
    return bool(text)


def _settle_dispute(sitting: Sitting, engagement: Engagement, assumption: Item) -> None:
    """No question here has a default, so that Enter settles nothing."""
    heading(f"{assumption.id} is disputed: {assumption.title}")
    for side in engagement.dispute(assumption.id):
        show(f"{side.by} says that it is {side.verdict}.")
        for answer in engagement.answers_to(side.topic):
            if answer.by.casefold() == side.by.casefold():
                show(f'  "{answer.text}"', "dim")
    show("Whoever can decide must settle it. If nobody knows, it is parked for a check to test.", "dim")
    choice = choose("How is it settled?", *_VERDICTS, "quit")
    if choice == "quit":
        raise KeyboardInterrupt
    by = ""
    while not by:
        by = ask("Who decided that?")
    reply = Reply(assumption.id, {"": ask("Why? (Enter skips this)")}, {assumption.id: _VERDICTS[choice]})
    record_reply(sitting.context, engagement.slug, reply, Voice(by, settles=True))


def _settle(sitting: Sitting, engagement: Engagement, topic: str, assumption: Item) -> None:
    show(f"\n{assumption.id} says: {assumption.title}")
    show("It is validated if it is known to hold, killed if it does not, and parked for a check to test.", "dim")
    if proposer := engagement.proposal(assumption.id):
        show(f'{proposer.proposal.title()} is proposed, because you said "{proposer.quote}".', "yellow")
    verdict = _VERDICTS[choose("Which is it?", *_VERDICTS, default=proposer.proposal if proposer else "")]
    sitting.record(engagement.slug, Reply(topic, {}, {assumption.id: verdict}))
