"""The application's routes, and running it."""

import logging
import socket
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import uvicorn
from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from fde_engine.actions.invite import LOOPBACK_NAMES, host_of
from fde_engine.errors import FdeError
from fde_engine.session.context import Context
from fde_engine.web import overview, refusals
from fde_engine.web.client.routes import ROUTES
from fde_engine.web.client_requests import PREFIX, ClientRequests
from fde_engine.web.responses import refusal_page, respond
from fde_engine.web.site import Site
from fde_engine.web.visit import Route


def serve(context: Context, host: str, port: int, allowed_hosts: Sequence[str]) -> None:
    site = Site(
        context, [host.lower(), *(host_of(name if "://" in name else f"https://{name}") for name in allowed_hosts)]
    )
    logging.getLogger().addHandler(site.log)
    config = uvicorn.Config(
        application(site, ROUTES),
        log_config=None,
        access_log=False,  # A request's path holds its link.
        server_header=False,
        proxy_headers=False,
        ws="none",
        limit_concurrency=500,
        lifespan="off",
        timeout_graceful_shutdown=30,
    )
    with _listen(host, port) as listener:
        shown = f"[{host}]" if ":" in host else host
        address = f"http://{shown}:{listener.getsockname()[1]}"
        context.warn(f"Serving {context.store.name} at {address}. Only an invitation's link opens a page.")
        if host not in LOOPBACK_NAMES:
            context.warn("This is plain HTTP. Put HTTPS in front of it, or anyone on the network can read a link.")
        with suppress(KeyboardInterrupt):  # That is how serving ends.
            uvicorn.Server(config).run([listener])


def application(site: Site, client_routes: Sequence[Route]) -> Starlette:
    clients = ClientRequests(site)

    def no_page(request: Request, error: Exception) -> Response:
        return respond(refusal_page(site.served.templates, refusals.unknown_link()))

    routes = [
        routing.Route(
            PREFIX + route.path, partial(clients.answer, route), methods=["GET", "POST"] if route.post else ["GET"]
        )
        for route in client_routes
    ]
    routes.append(routing.Route(PREFIX, partial(clients.answer, Route(""))))  # A mail program may drop the last slash.
    routes += [routing.Route(overview.PATH + end, partial(overview.answer, site)) for end in ("", "/")]
    routes.append(routing.Route("/favicon.ico", lambda request: Response(status_code=204)))  # Every browser asks.
    app = Starlette(routes=routes, exception_handlers={HTTPException: no_page})
    app.router.redirect_slashes = False  # It would send the link to whatever host the request names.
    return app


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        message = f"Cannot listen on {host}, port {port}: {error.strerror}."
        raise FdeError("cannot-listen", message, "Choose another --port or --host, or end what is using it.") from None
    # asyncio sets this only on sockets that it makes. Without it, a page's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
