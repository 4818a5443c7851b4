"""`report`."""

from fde_engine.engagement.snapshot import Engagement
from fde_engine.errors import FdeError, Unreachable
from fde_engine.operations import listing, opening
from fde_engine.operations.context import Context
from fde_engine.views import report


def page(context: Context, slug: str) -> str:
    return report.page(context.templates, opening.read(context, slug).engagement)


def overview(context: Context) -> str:
    unread = {}

    def read(slug: str) -> Engagement | None:
        try:
            return opening.read(context, slug).engagement
        except Unreachable:
            raise
        except FdeError as error:
            if error.code != "not-found":
                unread[slug] = error.message
            return None

    engagements = list(filter(None, context.store.each(read, listing.survey(context.store)[1])))
    return report.overview(context.templates, engagements, unread)
