"""The adaptive interview. A worker revises the topics, and only that: it can ask and propose, never answer."""

from collections.abc import Iterator

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.tasks import PROPOSALS, TOPICS
from fde_engine.rules import gates, retries

ROUNDS = 2  # How often follow-ups are drawn up in one visit to the interview.
FOLLOW_UPS = 3  # How many a worker may add each time.


def is_due(engagement: Engagement) -> bool:
    """A worker fits the topics once before the first answer, and again when new answers close every required one."""
    state = engagement.state
    if engagement.phase != "interview" or retries.is_exhausted(engagement, TOPICS):
        return False
    if any(attempt.task == PROPOSALS for attempt in state.open_attempts):
        return False
    blockers = gates.blockers(engagement)
    tried = [one for one in state.attempts.values() if one.task == TOPICS and one.started.visit == state.visit_id]
    if any(blocker.step != "interview" for blocker in blockers) or any(not attempt.ended for attempt in tried):
        return False

    # For each revision that was accepted, how many answers its worker had to read.
    answers_read = [attempt.answers for attempt in tried if attempt.outcome == "accepted"]
    if not state.answers:
        draft = state.revision(TOPICS.document.path)
        return not answers_read and draft is not None and draft.origin == "engine"
    has_new_answers = state.worked_since_move and state.answers_given > max(answers_read, default=0)
    rounds = len([count for count in answers_read if count])
    return has_new_answers and rounds < ROUNDS and all(blocker.code != "open-topic" for blocker in blockers)


def oversteps(before: Engagement, after: Engagement) -> Iterator[str]:
    """What a worker did to the topics that it may not do once the client has spoken."""
    if not before.state.answers:
        return
    for topic in filter(before.is_answered, before.items("T")):
        now = after.by_id.get(topic.id)
        if not now or (now.title, now.questions) != (topic.title, topic.questions):
            yield f"{topic.id} has been answered, so its title and questions must stay. Ask more in a new topic."
    added = [topic for topic in after.items("T") if topic.id not in before.by_id]
    if len(added) > FOLLOW_UPS:
        yield f"{len(added)} topics were added. Keep the {FOLLOW_UPS} follow-ups that matter most."
