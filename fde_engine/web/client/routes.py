"""The client's pages, by their paths below a link."""

from fde_engine.render import report
from fde_engine.web.visit import Page, Route, Visit


def home(visit: Visit) -> Page:
    session = visit.session
    return Page(report.page(visit.context.templates, session.engagement, session.journal.blob))


ROUTES = [Route("/", show=home)]
