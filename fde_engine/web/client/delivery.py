"""Downloading the delivery, and accepting it or saying what is wrong."""

from fde_engine.actions.rule_on_delivery import accept_delivery, reject_delivery
from fde_engine.delivery.download import code_zip, documents_zip
from fde_engine.errors import FdeError
from fde_engine.render.document_html import markdown_html
from fde_engine.rules import deliveries, open_points
from fde_engine.rules.approvals import CODE_LENGTH
from fde_engine.rules.deliveries import Delivery
from fde_engine.text import decode
from fde_engine.web import refusals
from fde_engine.web.client.pages import (
    View,
    asks_for_a_change_too,
    done,
    engagement_of,
    no_page,
    not_saved,
    overtaken,
    view,
    words,
)
from fde_engine.web.visit import Download, Redirect, Visit

_DOWNLOADS = {"code": code_zip, "documents": documents_zip}


def show(visit: Visit) -> View:
    delivery = _latest(visit)
    runbook = decode(visit.session.blob(delivery.entry.fact.runbook) or b"") or ""
    return view(
        "delivery",
        delivery=delivery,
        code=delivery.commit[:CODE_LENGTH],
        points=open_points.in_plain_words(engagement_of(visit)),
        runbook=markdown_html(runbook, top_level=3),
    )


def download(visit: Visit) -> Download:
    """The address names the version, so that nobody is given other code than the page described."""
    delivery, part = _latest(visit), visit.path["part"]
    if part not in _DOWNLOADS or visit.path["code"] != delivery.commit[:CODE_LENGTH]:
        raise no_page()
    try:
        data = _DOWNLOADS[part](visit.session, delivery)
    except FdeError as error:  # What git says is for the engineer.
        visit.context.warn(*error.as_notice(f"{visit.name} could not download the delivery."))
        raise refusals.unavailable() from error
    return Download(f"{visit.slug}.zip" if part == "code" else f"{visit.slug}-{part}.zip", data)


def post(visit: Visit) -> Redirect:
    delivery, text, code = _latest(visit), words(visit.form, "reason"), visit.form.get("version")
    if code != delivery.commit[:CODE_LENGTH]:
        raise overtaken("We delivered a new version while you had this open. Please look at it before you decide.")
    if visit.form.get("decision") == "approve":
        if text:
            raise asks_for_a_change_too()
        accept_delivery(visit.context, visit.slug, visit.name, shown=delivery.commit)
        return done("accepted")
    if not text:
        raise not_saved("Please write what is wrong.")
    reject_delivery(visit.context, visit.slug, visit.name, text, delivery.commit)
    return done("objected")


def _latest(visit: Visit) -> Delivery:
    delivery = deliveries.latest(visit.session.state)
    if delivery is None:
        raise no_page()
    return delivery
