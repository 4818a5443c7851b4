"""What differs in a round that a request began: which items it answers for, and what it may leave out.

The first round of a full engagement has no request, so every function here leaves it as it is.
"""

from collections.abc import Iterable

from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement


def at_start(engagement: Engagement, *names: str) -> Engagement:
    """The engagement with these documents as they were when the present round began."""
    start = engagement.state.round_start
    return engagement.with_versions(start.documents, *names) if start else engagement


def is_left_out(engagement: Engagement, item: Item) -> bool:
    """Whether an earlier round ended without it, by a waiver or a stop, and nobody has reworded it since."""
    start = engagement.state.round_start
    return start is not None and start.fact.left_out.get(item.id) == engagement.item_hash(item)


def in_play(engagement: Engagement, items: Iterable[Item]) -> list[Item]:
    return [item for item in items if not is_left_out(engagement, item)]


def new_checks(engagement: Engagement) -> list[Item]:
    """The checks that no earlier round passed as they are now written. With no prototype, they fall to the build."""
    if engagement.request is None:
        return []
    checks = in_play(engagement, engagement.items("V"))
    return [check for check in checks if engagement.item_hash(check) not in _passed_earlier(engagement, check)]


def milestones_for_request(engagement: Engagement) -> list[Item]:
    """The milestones that deliver the present request. One that an earlier round built cannot show it to be done."""
    request = engagement.request
    delivering = [item for item in engagement.items("M") if request and request.id in item.delivers]
    return [milestone for milestone in delivering if not was_built_earlier(engagement, milestone)]


def was_built_earlier(engagement: Engagement, milestone: Item) -> bool:
    return bool(_passed_earlier(engagement, milestone))


def must_fail_first(engagement: Engagement, milestone: Item) -> bool:
    """Only a command that fails on the old code shows that a bug was mended, or that a request was met."""
    return not milestone.upkeep and milestone in milestones_for_request(engagement)


def needs_are_due(engagement: Engagement) -> bool:
    """Whether someone has yet to weigh the request against the needs. Editing either document shows that they have."""
    state = engagement.state
    plan = state.revision(AUTHORED["plan"].path)
    if not _is_drafted_on_a_design(engagement) or plan is None or plan.origin != "engine":
        return False
    if engagement.texts["architecture"] != at_start(engagement, "architecture").texts["architecture"]:
        return False
    accepted = [attempt for attempt in state.attempts.values() if attempt.outcome == "accepted"]
    return not any(attempt.round == state.round and attempt.task.id == "architecture" for attempt in accepted)


def has_a_retro(engagement: Engagement) -> bool:
    """A small job ends with its build, and so does a request that came with its Accept command."""
    return engagement.request is None or _is_drafted_on_a_design(engagement)


def clarifications(engagement: Engagement) -> list[tuple[str, str]]:
    """Each question about the present request with its answer, whether the engineer asked it or a worker."""
    state, request = engagement.state, engagement.request
    said = engagement.answers_to(request.id) if request else []
    found = [(answer.question or "About the request:", answer.text) for answer in said]
    for (attempt, question), answer in state.questions.items():
        if answer and attempt in state.attempts and state.attempts[attempt].round == state.round:
            found.append((question, answer))
    return found


def _is_drafted_on_a_design(engagement: Engagement) -> bool:
    request = engagement.request
    return request is not None and not engagement.state.requests[request.id].fact.accept and bool(engagement.items("N"))


def _passed_earlier(engagement: Engagement, item: Item) -> set[str]:
    """The hashes of the wordings in which the item passed in earlier rounds."""
    state = engagement.state
    earlier = [entry.fact for entry in state.results.get(item.id, []) if entry.round < state.round]
    return {result.item_hash for result in earlier if result.passed}
