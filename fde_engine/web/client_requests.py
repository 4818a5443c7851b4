"""One request on a client's link, from the checks to the page's function and back."""

from collections import defaultdict
from dataclasses import replace

from anyio import CapacityLimiter, Lock, to_thread
from starlette.requests import Request
from starlette.responses import Response

from fde_engine.actions.invite import is_token, utc_time
from fde_engine.engagement.facts import Invited
from fde_engine.errors import FdeError
from fde_engine.hashing import digest
from fde_engine.rules import gates, links
from fde_engine.session.context import Context
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.web import guards, refusals
from fde_engine.web.posted_form import Posted, read_post
from fde_engine.web.refusals import Refusal
from fde_engine.web.responses import refusal_page, respond
from fde_engine.web.server_log import Notes
from fde_engine.web.site import Site
from fde_engine.web.visit import Form, Page, Redirect, Reply, Route, Visit

PREFIX = "/c/{slug}/{token}"
_POSTS_REMEMBERED = 1_000


class ClientRequests:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._rate = guards.PostRate()
        self._turns: defaultdict[str, Lock] = defaultdict(Lock)  # One link's posts go one at a time.
        self._outcomes: dict[str, Redirect | None] = {}  # Where each recent post led. None is for one that failed.
        # These bound the memory, and keep pages coming while posts wait. PDFium cannot be used by two threads.
        self._writers, self._uploaders = CapacityLimiter(3), CapacityLimiter(1)

    async def answer(self, route: Route, request: Request) -> Response:
        notes = Notes(self._site.log)
        with self._site.context(notes) as context:
            try:
                if request.method == "POST":
                    reply = await self._post(route, request, context, notes)
                else:
                    reply = await to_thread.run_sync(
                        self._get, route, request, context, notes, limiter=self._site.readers
                    )
            except Exception as error:  # noqa: BLE001 - whatever went wrong, the visitor gets a page
                reply = refusal_page(context.templates, self._site.refusal(error, context))
        return respond(reply, _base(request))

    def _get(self, route: Route, request: Request, context: Context, notes: Notes) -> Reply:
        visit = self._visit(request, context, notes, Form())
        return route.show(visit) if route.show else Redirect()

    async def _post(self, route: Route, request: Request, context: Context, notes: Notes) -> Reply:
        try:
            session, link = await to_thread.run_sync(self._find_link, request, limiter=self._site.readers)
        except FdeError as error:  # The store cannot say whose link it is. The text is given back, and nothing kept.
            posted = await read_post(request, context.folder, takes_files=False)
            return refusal_page(context.templates, self._site.refusal(error, context), form=posted.form)
        guards.check_origin(request, [*self._site.hosts, link.host])
        is_admitted = self._rate.admits(link.id)
        is_open = links.standing(link, session.state.revoked_links, utc_time()) == "open"
        del session  # It may be long out of date by the time that this post has its turn.
        posted = await read_post(request, context.folder, takes_files=is_admitted and is_open)
        if not is_admitted:
            posted = posted._replace(refusal=refusals.too_fast())
        async with self._turns[link.id]:
            limiter = self._uploaders if posted.form.files else self._writers
            return await to_thread.run_sync(self._act, route, request, context, notes, posted, limiter=limiter)

    def _act(self, route: Route, request: Request, context: Context, notes: Notes, posted: Posted) -> Reply:
        """The link is checked again here, since it may have been revoked while the post was arriving."""
        try:
            visit = self._visit(request, context, notes, posted.form)
        except Exception as error:  # noqa: BLE001 - whatever went wrong, what was typed is given back
            return refusal_page(context.templates, self._site.refusal(error, context), form=posted.form)
        if posted.key or not posted.refusal:  # The key of a post that could not be read is not known.
            guards.check_form_key(request.path_params["token"], posted.key)
        if posted.refusal:
            return self._show_again(route, visit, posted.refusal)
        context.post = digest(visit.link, request.url.path, posted.fingerprint)[:16]
        try:
            return self._post_once(route, visit)
        except Exception as error:  # noqa: BLE001 - as above
            return self._show_again(route, visit, self._site.refusal(error, context))
        finally:
            if context.has_recorded:
                self._site.notify(visit.slug, context.post)

    def _post_once(self, route: Route, visit: Visit) -> Reply:
        """A repeat of a post that succeeded records nothing. One of a post that failed is tried again."""
        post = visit.context.post
        if outcome := self._outcomes.get(post):
            return outcome
        is_in_journal = any(event.op.startswith(post) for event in visit.session.journal.events.values())
        if is_in_journal and post not in self._outcomes:
            return Redirect()
        self._outcomes[post] = None
        for oldest in list(self._outcomes)[:-_POSTS_REMEMBERED]:
            self._outcomes.pop(oldest, None)
        assert route.post
        reply = route.post(visit)
        if isinstance(reply, Redirect):
            self._outcomes[post] = reply
        elif isinstance(reply, Page) and reply.status < 400 and visit.context.has_recorded:
            self._outcomes[post] = Redirect()
        return reply

    def _show_again(self, route: Route, visit: Visit, refusal: Refusal) -> Reply:
        """The form's own page with the problem on it, or else a plain one with what was typed."""
        if route.show and refusal.status != 410:  # A link that has been closed opens no page.
            try:
                session = Session(visit.context, visit.slug)
                reply = route.show(replace(visit, session=session, problem=refusal.message))
                if isinstance(reply, Page):
                    return reply._replace(status=refusal.status)
            except Exception as error:  # noqa: BLE001 - the plain page needs nothing that can fail
                self._site.refusal(error, visit.context)
        return refusal_page(visit.context.templates, refusal, visit.base, visit.form)

    def _find_link(self, request: Request) -> tuple[Session, Invited]:
        slug, token = request.path_params["slug"], request.path_params["token"]
        session = self._site.snapshots.current(slug) if layout.is_slug(slug) and is_token(token) else None
        link = links.with_token(session.state.links.values(), token) if session else None
        if not (session and link):
            raise refusals.unknown_link()
        guards.check_host(request, [*self._site.hosts, link.host])
        return session, link

    def _visit(self, request: Request, context: Context, notes: Notes, form: Form) -> Visit:
        session, link = self._find_link(request)
        standing = links.standing(link, session.state.revoked_links, utc_time())
        if standing != "open":
            raise refusals.closed_link(standing)
        if session.faults:  # An event that cannot be read may be this link's revocation.
            message = f"The journal of {session.slug} cannot be read whole, so its links are closed."
            raise FdeError("incomplete", message, gates.repair_remedy(session.engagement))
        context.link = link.id
        context.settings = context.settings.model_copy(update={"agent": link.name, "model": ""})
        # Without this, a mirror in a folder above would be taken up and pushed.
        (context.folder / "fde" / session.slug).mkdir(parents=True, exist_ok=True)
        own = {name: value for name, value in request.path_params.items() if name not in ("slug", "token")}
        return Visit(
            name=link.name,
            link=link.id,
            slug=session.slug,
            base=_base(request),
            context=context,
            session=session.copy_for(context),
            hidden=guards.hidden_field(request.path_params["token"]),
            path=own,
            query=dict(request.query_params),
            form=form,
            notes=notes,
        )


def _base(request: Request) -> str:
    return PREFIX.format_map(request.path_params)
