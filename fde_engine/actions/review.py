"""`review`: making independent review part of the gates, and asking for one."""

from collections.abc import Sequence

from fde_engine.delegation.review import request_review
from fde_engine.engagement.facts import ReviewPolicySet, ReviewRequested
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit


def review(
    context: Context, slug: str, subject: str, reviewers: Sequence[str], policy: ReviewPolicySet | None
) -> list[ReviewRequested]:
    """Set the policy if one is given, and then ask each reviewer about the subject if one is named."""
    if policy:
        context.require_person("change what the gates require")
        with open_to_edit(context, slug) as session:
            if policy != session.state.review_policy:
                session.record(policy)
    if not subject:
        return []
    return [request_review(context, slug, subject, reviewer) for reviewer in reviewers]
