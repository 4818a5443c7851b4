"""The real web application, in this process, on a machine of its own."""

import anyio
import httpx

from fde_engine.cli.output import Stderr
from fde_engine.session.context import Context
from fde_engine.session.secrets_guard import Guard
from fde_engine.settings import load_settings
from fde_engine.web.client.routes import ROUTES
from fde_engine.web.server import application
from fde_engine.web.site import Site
from tests.faults.agent import Agent, Command, Killed


class Server(Agent):
    """It keeps what it has read from one request to the next, until a crash or the end of the trial."""

    def __init__(self, world):
        super().__init__(world, "server")
        self.command = Command(self)  # Its connection to the store holds on to this, so each request uses it again.
        self.application, self.visitor = None, ""

    @property
    def is_busy(self):
        return bool(self.visitor)

    def request(self, visitor, url, data, fault, lag):
        """The response is None if the server was killed."""
        self.command.begin(fault, lag)
        self.visitor, response = visitor, None
        with self.running(self.command) as output:
            try:
                self.application = self.application or self._start()
                response = anyio.run(self._ask, url, data)
            except Killed:
                self.application = None
            finally:
                self.visitor = ""
            _, log = output()
        is_expected = "No space left" in log or "Traceback" not in log
        assert is_expected, f"unclear: {log}"
        return response

    def _start(self):
        served = Context(load_settings(), Stderr(), self.folder, "relayed", Guard(False))
        return application(Site(served, []), ROUTES)

    async def _ask(self, url, data):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(self.application)) as client:
            return await client.request("POST" if data else "GET", url, data=data)
