"""The page that a link opens on, which is the client's report with a button for each thing that is needed."""

from fde_engine.render import report
from fde_engine.rules import client_view, deliveries, evidence
from fde_engine.rules.asks import NAMES, Ask, AskKind
from fde_engine.web.client import approval, pictures
from fde_engine.web.client.pages import engagement_of, page
from fde_engine.web.visit import Page, Visit

_PATHS: dict[AskKind, str] = {
    "question": "/question/{}",
    "proposals": "/heard",
    "interview": "/questions",
    "assumptions": "/assumptions",
    "guesses": "/guesses",
    "approve": "/approve/{}",
    "attest": "/checks/{}",
    "waive": "/requests",
    "accept": "/delivery",
}


def show(visit: Visit) -> Page:
    engagement = engagement_of(visit)
    places = {f"/approve/{gate}": NAMES[gate].capitalize() for gate in approval.readable_gates(engagement)}
    if engagement.phase in ("interview", "architecture") and client_view.open_questions(engagement):
        places = {"/questions": "Questions", **places}
    if any(check.result for check in evidence.checks(engagement)):
        places["/checks"] = "Checks"
    if deliveries.latest(engagement.state):
        places["/delivery"] = "Delivery"
    return page(visit, "home", content=_content(visit, appendix=False), places=places)


def show_report(visit: Visit) -> Page:
    return page(visit, "report", content=_content(visit, appendix=True))


def _content(visit: Visit, appendix: bool) -> str:
    def address(ask: Ask) -> str:
        return visit.base + _PATHS[ask.kind].format(ask.subject)

    link = report.Link(address, f"{visit.base}/requests")
    templates, engagement = visit.context.templates, visit.session.engagement
    return report.client_page(templates, engagement, pictures.addresses(visit), link, appendix)
