"""`report`."""

from fde_engine.actions.list_engagements import survey
from fde_engine.engagement.engagement import Engagement
from fde_engine.errors import FdeError, Unreachable
from fde_engine.render import report
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


def engagement_report(context: Context, slug: str) -> str:
    return report.page(context.templates, open_to_read(context, slug).engagement)


def overview_report(context: Context) -> str:
    unread = {}

    def read(slug: str) -> Engagement | None:
        try:
            return open_to_read(context, slug).engagement
        except Unreachable:
            raise
        except FdeError as error:
            if error.code != "not-found":
                unread[slug] = error.message
            return None

    engagements = list(filter(None, context.store.each(read, survey(context.store)[1])))
    return report.overview(context.templates, engagements, unread)
