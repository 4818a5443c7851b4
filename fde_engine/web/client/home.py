"""The page that a link opens on: the client's report, with the form for the first thing that is needed from them."""

from dataclasses import replace

from fde_engine.render import report
from fde_engine.rules import client_view, deliveries, evidence
from fde_engine.rules.asks import NAMES, Ask, AskKind, asks
from fde_engine.web.client import approval, assumptions, checks, delivery, guesses, pictures, proposals, questions
from fde_engine.web.client.pages import Show, View, as_part, engagement_of, view
from fde_engine.web.visit import Visit

# Where each kind of thing is given, and its view. A waiver has no form, so the client's choice comes as a request.
_FORMS: dict[AskKind, tuple[str, Show | None]] = {
    "question": ("/question/{}", questions.show_workers),
    "proposals": ("/heard", proposals.show),
    "interview": ("/questions", questions.show),
    "assumptions": ("/assumptions", assumptions.show),
    "guesses": ("/guesses", guesses.show),
    "approve": ("/approve/{}", approval.show),
    "attest": ("/checks/{}", checks.show),
    "waive": ("/requests", None),
    "accept": ("/delivery", delivery.show),
}


def show(visit: Visit) -> View:
    engagement = engagement_of(visit)
    places = {f"/approve/{gate}": NAMES[gate].capitalize() for gate in approval.readable_gates(engagement)}
    if engagement.phase in ("interview", "architecture") and client_view.open_questions(engagement):
        places = {"/questions": "Questions", **places}
    if any(check.result for check in evidence.checks(engagement)):
        places["/checks"] = "Checks"
    if deliveries.latest(engagement.state):
        places["/delivery"] = "Delivery"
    first = next((ask for ask in asks(engagement) if not ask.is_optional), None)
    return view("home", content=_report(visit, _link(visit, first), appendix=False), places=places)


def show_report(visit: Visit) -> View:
    return view("report", content=_report(visit, _link(visit, None), appendix=True))


def _link(visit: Visit, first: Ask | None) -> report.Link:
    """The form for `first` is on the page itself, and each other is a page of its own."""
    form = ""
    if first and (show_form := _FORMS[first.kind][1]):
        form = as_part(replace(visit, path={"id": first.subject, "gate": first.subject}), show_form)

    def address(ask: Ask) -> str:
        return "#now" if form and ask == first else visit.base + _FORMS[ask.kind][0].format(ask.subject)

    return report.Link(address, f"{visit.base}/requests", form, first is not None and first.kind == "accept")


def _report(visit: Visit, link: report.Link, appendix: bool) -> str:
    templates, engagement = visit.context.templates, visit.session.engagement
    return report.client_page(templates, engagement, pictures.addresses(visit), link, appendix)
