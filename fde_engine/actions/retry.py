"""`run --retry`: allowing more attempts at tasks that have used theirs up."""

from collections.abc import Sequence

from fde_engine.engagement.facts import RetriesGranted
from fde_engine.rules.tasks import task_named
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit


def allow_retries(context: Context, slug: str, typed: Sequence[str]) -> None:
    context.require_person("allow more attempts")
    with open_to_edit(context, slug) as session:
        session.record(*(RetriesGranted(task=task_named(session.engagement, id).id) for id in typed))
