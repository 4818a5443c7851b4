"""The adaptive interview. A worker revises the topics, and only that: it can ask and propose, never answer."""

from collections.abc import Iterator

from fde_engine.engagement import attempts, gates
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.snapshot import Engagement

ROUNDS = 2  # Of follow-ups, in one visit to the interview.
FOLLOW_UPS = 3  # In one round.


def is_due(engagement: Engagement) -> bool:
    """Once before the first answer, and then whenever new answers have closed every required topic."""
    state = engagement.state
    if engagement.phase != "interview" or attempts.is_exhausted(engagement, "topics"):
        return False
    blockers = gates.blockers(engagement)
    tried = [a for a in state.attempts.values() if (a.started.task, a.started.visit) == ("topics", state.visit_id)]
    if any(blocker.step != "interview" for blocker in blockers) or any(not attempt.ended for attempt in tried):
        return False
    seen = [attempt.answers for attempt in tried if attempt.ended and attempt.ended.outcome == "accepted"]
    if not state.answers:
        draft = state.revision(AUTHORED["topics"].path)
        return not seen and draft is not None and draft.origin == "engine"
    fresh = state.worked_since_move and len(state.answers) > max(seen, default=0)
    return fresh and sum(map(bool, seen)) < ROUNDS and all(blocker.code != "open-topic" for blocker in blockers)


def oversteps(before: Engagement, after: Engagement) -> Iterator[str]:
    """What a worker may not do to the topics once the client has spoken."""
    if not before.state.answers:
        return
    for topic in filter(before.is_answered, before.items("T")):
        now = after.by_id.get(topic.id)
        if not now or (now.title, now.questions) != (topic.title, topic.questions):
            yield f"{topic.id} has been answered, so its title and questions must stay. Ask more in a new topic."
    added = [topic for topic in after.items("T") if topic.id not in before.by_id]
    if len(added) > FOLLOW_UPS:
        yield f"{len(added)} topics were added. Keep the {FOLLOW_UPS} follow-ups that matter most."
