"""Asking for a change or reporting a bug, and seeing what became of each request."""

from fde_engine.actions.change import Placement, Request, change
from fde_engine.actions.init import Beginning
from fde_engine.render import report
from fde_engine.web.client.pages import View, done, not_saved, view, words
from fde_engine.web.visit import Redirect, Visit


def show(visit: Visit) -> View:
    return view("requests", earlier=report.requests_made(visit.context.templates, visit.session.engagement))


def post(visit: Visit) -> Redirect:
    text = words(visit.form, "request")
    if not text:
        raise not_saved("Please write what you want changed, or what went wrong.")
    request = Request(text, visit.form.uploads("files"), by=visit.name)
    change(visit.context, visit.slug, request, Placement(), Beginning())
    return done("requested", "/requests")
