"""Independent review. A verdict is tied to a version: a document's blob, or a milestone's commit."""

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Reviewed, ReviewRequested
from fde_engine.engagement.state import Author
from fde_engine.engagement.tasks import Task
from fde_engine.remedies import Remedy, do
from fde_engine.rules import evidence
from fde_engine.rules.blockers import Blocker, StepKind

GATED_DOCUMENTS = ("architecture", "plan")  # Where review is required, it is of these and of every milestone.


def version(engagement: Engagement, task: Task) -> str | None:
    """What a review asked for now would be of, or None if there is nothing to review yet."""
    if task.is_code:
        return evidence.built_commit(engagement, task.id)
    present = engagement.state.blob(task.document.path)
    asked = _all_requests(engagement, task)
    if present is None or not asked or asked[-1].head == present:
        return present
    # A document that was only reformatted is still the version that was reviewed.
    reviewed = engagement.with_versions({task.id: asked[-1].head}, task.id)
    return asked[-1].head if engagement.says_the_same(reviewed, task.id) else present


def author(engagement: Engagement, task: Task) -> Author:
    return engagement.state.authors.get(task, Author("", ""))


def default_reviewer(engagement: Engagement, task: Task) -> str | None:
    """The first of the engagement's reviewers who did not write it, and has not been asked about this version."""
    taken = {author(engagement, task).agent, *(request.reviewer for request in requests(engagement, task))}
    return next((reviewer for reviewer in engagement.state.review_policy.reviewers if reviewer not in taken), None)


def requests(engagement: Engagement, task: Task) -> list[ReviewRequested]:
    """The requests for a review of the task's present version."""
    return [request for request in _all_requests(engagement, task) if request.head == version(engagement, task)]


def current_requests(engagement: Engagement) -> list[ReviewRequested]:
    tasks = dict.fromkeys(Task.from_id(entry.fact.subject) for entry in engagement.state.review_requests)
    return [request for task in tasks for request in requests(engagement, task)]


def verdict(engagement: Engagement, request: ReviewRequested) -> Reviewed | None:
    return engagement.state.reviews.get((request.subject, request.head, request.reviewer))


def objections(engagement: Engagement, task: Task) -> list[Reviewed]:
    return [review for review in _verdicts(engagement, task) if not review.approved]


def blockers(engagement: Engagement, task: Task) -> list[Blocker]:
    def blocked(code: str, message: str, remedy: Remedy, step: StepKind) -> list[Blocker]:
        return [Blocker(code, message, remedy, step, task.id, item=task.id, item_hash=version(engagement, task) or "")]

    if against := objections(engagement, task):
        said = " ".join(f"{review.reviewer} asked for changes to {task}: {review.note}" for review in against)
        return blocked("changes-requested", said, Remedy("Revise it."), task.kind)
    if not _is_required(engagement, task):
        return []
    approvals = _verdicts(engagement, task)
    if any(_is_independent(engagement, task, review) for review in approvals):
        return []
    if len(approvals) < len(requests(engagement, task)):
        return blocked(
            "review-pending", f"The review of {task} is not back.", do("collect", engagement.slug), "collect"
        )
    lacks = "was approved only by the author's model, or an unnamed one" if approvals else "has not been reviewed"
    return blocked("unreviewed", f"{task} {lacks}.", do("review", engagement.slug, task.id), "review")


def _all_requests(engagement: Engagement, task: Task) -> list[ReviewRequested]:
    return [entry.fact for entry in engagement.state.review_requests if entry.fact.subject == task.id]


def _verdicts(engagement: Engagement, task: Task) -> list[Reviewed]:
    given = (verdict(engagement, request) for request in requests(engagement, task))
    return [review for review in given if review]


def _is_independent(engagement: Engagement, task: Task, review: Reviewed) -> bool:
    if not engagement.state.review_policy.different_model:
        return True
    return review.model.casefold() not in ("", author(engagement, task).model.casefold())


def _is_required(engagement: Engagement, task: Task) -> bool:
    if not engagement.state.review_policy.required:
        return False
    if task.is_code:
        return True
    # A document whose gate was passed before review was required is left alone, unless it has been reviewed.
    is_in_hand = engagement.phase == task.document.phase or bool(_all_requests(engagement, task))
    return task.id in GATED_DOCUMENTS and is_in_hand
