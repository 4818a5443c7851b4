"""Independent review. A verdict is tied to a head: a document's hash, or a milestone's commit."""

from collections.abc import Iterator

from fde_engine.engagement.blockers import Blocker, StepKind
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.events import Reviewed, ReviewRequested
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.state import Author

GATED = ("architecture", "plan")  # With every milestone, where review is required.


def head(engagement: Engagement, subject: str) -> str | None:
    if subject in AUTHORED:
        return engagement.state.blob(AUTHORED[subject].path)
    item = engagement.by_id.get(subject)
    if item is None or subject[0] != "M":
        return None
    results = (entry.fact for entry in reversed(engagement.state.results.get(subject, [])))
    built = (r for r in results if r.passed and not r.rerun and r.item_hash == engagement.item_hash(item))
    return next((result.commit for result in built), None)


def author(engagement: Engagement, subject: str) -> Author:
    return engagement.state.authors.get(AUTHORED[subject].path if subject in AUTHORED else subject, Author("", ""))


def default_reviewer(engagement: Engagement, subject: str) -> str | None:
    """The first of the engagement's reviewers who did not write it, and has not been asked about this head."""
    taken = {author(engagement, subject).agent, *(request.reviewer for request in requests(engagement, subject))}
    return next((reviewer for reviewer in engagement.state.review_policy.reviewers if reviewer not in taken), None)


def requests(engagement: Engagement, subject: str) -> list[ReviewRequested]:
    """Those of the current round."""
    asked = [entry.fact for entry in engagement.state.review_requests if entry.fact.subject == subject]
    return [request for request in asked if request.head == head(engagement, subject)]


def current_requests(engagement: Engagement) -> list[ReviewRequested]:
    subjects = dict.fromkeys(entry.fact.subject for entry in engagement.state.review_requests)
    return [request for subject in subjects for request in requests(engagement, subject)]


def verdict(engagement: Engagement, request: ReviewRequested) -> Reviewed | None:
    return engagement.state.reviews.get((request.subject, request.head, request.reviewer))


def objections(engagement: Engagement, subject: str) -> list[Reviewed]:
    found = (verdict(engagement, request) for request in requests(engagement, subject))
    return [review for review in found if review and not review.approved]


def blockers(engagement: Engagement, subject: str) -> Iterator[Blocker]:
    slug, policy, asked = engagement.slug, engagement.state.review_policy, requests(engagement, subject)

    def blocker(code: str, message: str, fix: str, step: StepKind) -> Blocker:
        return Blocker(code, message, fix, step, subject, item=subject, item_hash=head(engagement, subject) or "")

    if against := objections(engagement, subject):
        said = " ".join(f"{review.reviewer} asked for changes to {subject}: {review.note}" for review in against)
        yield blocker("changes-requested", said, "Revise it.", "document" if subject in AUTHORED else "milestone")
        return
    if not policy.required or not _is_gated(engagement, subject):
        return
    approvals = [review for request in asked if (review := verdict(engagement, request))]
    wrote = author(engagement, subject).model.casefold()
    if any(not policy.different_model or review.model.casefold() not in ("", wrote) for review in approvals):
        return
    if len(approvals) < len(asked):
        yield blocker(
            "review-pending", f"The review of {subject} is not back.", f"Run `fde-engine collect {slug}`.", "collect"
        )
    else:
        lacks = "was approved only by the author's model, or an unnamed one" if approvals else "has not been reviewed"
        yield blocker(
            "unreviewed", f"{subject} {lacks}.", f"Run `fde-engine review {slug} {subject} --reviewer AGENT`.", "review"
        )


def _is_gated(engagement: Engagement, subject: str) -> bool:
    """A document whose gate was passed before review was required is left alone, unless it has been reviewed."""
    if subject not in AUTHORED:
        return True
    reviewed = any(entry.fact.subject == subject for entry in engagement.state.review_requests)
    return subject in GATED and (reviewed or engagement.phase == AUTHORED[subject].phase)
