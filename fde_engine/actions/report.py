"""`report`: an HTML page on one engagement for its client, or on every engagement."""

from pathlib import Path

from fde_engine.actions.list_engagements import list_store
from fde_engine.engagement.engagement import Engagement
from fde_engine.errors import FdeError, Unreachable, UsageError
from fde_engine.files import write_atomically
from fde_engine.render import report
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


def make_report(context: Context, slug: str, path: Path | None, costs: bool = True) -> str:
    """Return the page, and write it to `path` if one is given. With no slug it is of every engagement."""
    if path and path.is_dir():
        raise UsageError(f"{path} is a folder.", f"Name a file, such as {path / 'report.html'}.")
    html = _page(context, slug, costs) if slug else _overview(context, costs)
    if path:
        write_atomically(path.resolve(), html.encode(errors="replace"))
    return html


def _page(context: Context, slug: str, costs: bool) -> str:
    session = open_to_read(context, slug)
    return report.page(context.templates, session.engagement, session.journal.blobs.read, costs)


def _overview(context: Context, costs: bool) -> str:
    """An engagement that cannot be read is named on the page, and does not hold back the others."""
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

    _index, slugs = list_store(context.store)
    engagements = [engagement for engagement in context.store.each(read, slugs) if engagement]
    return report.overview(context.templates, engagements, unread, costs)
