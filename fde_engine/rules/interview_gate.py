"""What keeps the interview open: proposals to confirm, topics and assumptions to settle, and disputes."""

from collections.abc import Iterator

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Proposed
from fde_engine.remedies import Action, Remedy, do
from fde_engine.rules.blockers import Blocker

UNCONFIRMED = "unconfirmed-proposals"
DISPUTED = "disputed"


def interview_is_finished(engagement: Engagement) -> Iterator[Blocker]:
    if any(_would_change_the_gate(engagement, fact, topic) for _, fact, topic in engagement.proposed):
        message = f"{len(engagement.proposed)} proposed answer(s) wait to be confirmed."
        yield Blocker(UNCONFIRMED, message, do("see-proposals", engagement.slug), "interview")
    for topic in engagement.items("T"):
        if topic.is_required and not engagement.is_answered(topic):
            message = f"The {'follow-up' if topic.follows else 'P1 topic'} {topic.id} ({topic.title}) is open."
            remedy = do("answer-or-park", engagement.slug, topic.id)
            yield Blocker("open-topic", message, remedy, "interview", topic.id, item=topic.id)
    for assumption in engagement.items("A"):
        if not (engagement.is_settled(assumption) or engagement.dispute(assumption.id)):
            yield _open_assumption(engagement, assumption)


def nothing_is_disputed(engagement: Engagement) -> Iterator[Blocker]:
    for assumption in engagement.items("A"):
        id = assumption.id
        if engagement.dispute(id):
            message = f"The assumption {id} ({assumption.title}) is {engagement.verdict_in_words(id)}."
            yield Blocker(DISPUTED, message, how_to_settle(engagement, id), "interview", id, "never", id)


def how_to_settle(engagement: Engagement, assumption: str) -> Remedy:
    advice = "Ask whoever can decide. If nobody knows, park it for a check to test."
    return Remedy(advice, Action("settle-dispute", engagement.slug, assumption))


def _would_change_the_gate(engagement: Engagement, proposed: Proposed, topic: Item) -> bool:
    """A proposal that only adds to what is known holds nothing up."""
    if proposed.verdict and proposed.verdict != engagement.verdict(proposed.assumption):
        return True
    return topic.is_required and not engagement.is_answered(topic)


def _open_assumption(engagement: Engagement, assumption: Item) -> Blocker:
    id = assumption.id
    lacks = "was reworded after its verdict" if engagement.verdict(id) else "has no verdict"
    remedy = do("give-verdict", engagement.slug, id)
    if topic := engagement.proposal(id):
        advice = f'{topic.proposal.title()} is proposed, from "{topic.quote}".'
        remedy = Remedy(advice, Action("confirm-verdict", engagement.slug, id, topic.proposal))
    message = f"The assumption {id} ({assumption.title}) {lacks}."
    return Blocker("open-assumption", message, remedy, "interview", id, item=id)
