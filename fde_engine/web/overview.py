"""The engineer's overview: one table of every engagement, behind a link of its own. It takes no posts."""

import re

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import Response

from fde_engine.actions.invite import is_token, utc_time
from fde_engine.actions.list_engagements import read_cards
from fde_engine.rules import links
from fde_engine.session import overview_links
from fde_engine.session.context import Context
from fde_engine.session.views import Card
from fde_engine.web import guards, refusals
from fde_engine.web.responses import refusal_page, respond
from fde_engine.web.server_log import Notes
from fde_engine.web.site import Site
from fde_engine.web.visit import Page

PATH = "/o/{key}/{token}"


async def answer(site: Site, request: Request) -> Response:
    return respond(await to_thread.run_sync(_page, site, request, limiter=site.readers))


def _page(site: Site, request: Request) -> Page:
    notes = Notes(site.log)
    with site.context(notes) as context:
        try:
            _check_link(site, context, request)
            cards = sorted(read_cards(context), key=_place)
            return Page(context.templates.render("web/overview.html.j2", cards=cards, notes=notes))
        except Exception as error:  # noqa: BLE001 - whatever went wrong, the visitor gets a page
            return refusal_page(context.templates, site.refusal(error, context))


def _check_link(site: Site, context: Context, request: Request) -> None:
    key, token = request.path_params["key"], request.path_params["token"]
    is_well_formed = re.fullmatch("[0-9a-f]{12}", key) and is_token(token)
    link = links.with_token(overview_links.read(context.store, key), token) if is_well_formed else None
    if link is None:  # One that was revoked is no longer in the file.
        raise refusals.unknown_link()
    guards.check_host(request, [*site.hosts, link.host])
    if links.standing(link, (), utc_time()) == "expired":
        raise refusals.closed_link("expired")


def _place(card: Card) -> tuple[bool, bool, str]:
    """Those that wait come first. Among them setbacks do, and then the longest waits."""
    return not card.waiting_for, not card.setbacks, card.waiting_since
