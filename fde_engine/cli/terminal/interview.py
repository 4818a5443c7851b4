"""The interview at a terminal: one question at a time, each answer stored at once."""

import re

from fde_engine.actions.answer import record_reply
from fde_engine.cli.terminal.prompts import ask, choose, heading, show
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Verdict
from fde_engine.intake.questionnaire import Reply
from fde_engine.session.context import Context

_VERDICTS: dict[str, Verdict] = {"validated": "validated", "killed": "killed", "parked": "parked"}


def conduct(context: Context, engagement: Engagement, asked: set[str], adaptive: bool = False) -> bool:
    """Ask about the open topics that are not yet in `asked`, and say whether there was anything.

    If `adaptive`, verdicts wait until no question is left, so that a worker can read the answers and propose them.
    """
    unsettled = {a.id: a for a in engagement.items("A") if not engagement.is_settled(a)}

    def is_due(topic: Item) -> bool:
        moot = topic.tests and not topic.is_required and (topic.proposal or not unsettled.keys() & set(topic.tests))
        return bool(engagement.open_questions(topic)) and not (moot or topic.id in asked)

    def is_needed(topic: Item) -> bool:
        return topic.is_required or bool(topic.tests) or engagement.is_answered(topic)

    topics = sorted(filter(is_due, engagement.items("T")), key=lambda topic: topic.priority)
    needed, optional = [t for t in topics if is_needed(t)], [t for t in topics if not is_needed(t)]
    if not (needed or unsettled):
        return False
    if not asked:
        heading("The interview")
        show("Each answer is stored at once. Enter skips a question, /park sets a topic aside, and /quit stops.")
    asked.update(topic.id for topic in topics)
    if adaptive and needed:
        unsettled = {}
    for position, topic in enumerate(needed, 1):
        _ask_about(context, engagement, topic, f" ({position} of {len(needed)})")
        for id in topic.tests:
            if id in unsettled:
                _settle(context, engagement, topic.id, unsettled.pop(id))
    for assumption in unsettled.values():
        _settle(context, engagement, assumption.id, assumption)
    if optional:
        heading(f"{len(optional)} optional topic(s): {'; '.join(topic.title for topic in optional)}")
        for topic in optional if choose("Go through them?", "yes", "no", default="no") == "yes" else ():
            _ask_about(context, engagement, topic, "")
    return True


def _ask_about(context: Context, engagement: Engagement, topic: Item, position: str) -> None:
    heading(f"{topic.id}: {topic.title}{position}")
    for line in re.findall(r"^(?:Why it matters|Hypothesis):.*", topic.prose, re.M):
        show(line, "dim")
    for earlier in (answer.fact for answer in engagement.state.answers if answer.fact.topic in topic.follows):
        show(f"You said: {earlier.text}", "dim")
    answered = engagement.is_answered(topic)
    while True:
        for question in engagement.open_questions(topic):
            while re.fullmatch(r"/(?!park$)\w*", text := ask(question), re.I):
                if "/quit".startswith(text.lower()):
                    raise KeyboardInterrupt
                show("The commands are /park and /quit.", "yellow")
            if parking := re.match(r"/park\b(.*)", text, re.I):
                record_reply(context, engagement.slug, Reply(topic.id, {"": parking[1]}, {}, parked=True))
                return
            if text:
                record_reply(context, engagement.slug, Reply(topic.id, {question: text}, {}))
                answered = True
        if answered or not topic.is_required:
            return
        show("This topic needs an answer. If nobody can give one yet, type /park and the reason.", "yellow")


def _settle(context: Context, engagement: Engagement, topic: str, assumption: Item) -> None:
    show(f"\n{assumption.id} says: {assumption.title}")
    show("It is validated if it is known to hold, killed if it does not, and parked for a check to test.", "dim")
    if proposer := engagement.proposal(assumption.id):
        show(f'{proposer.proposal.title()} is proposed, because you said "{proposer.quote}".', "yellow")
    verdict = _VERDICTS[choose("Which is it?", *_VERDICTS, default=proposer.proposal if proposer else "")]
    record_reply(context, engagement.slug, Reply(topic, {}, {assumption.id: verdict}))
